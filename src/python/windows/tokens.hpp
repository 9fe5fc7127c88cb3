#pragma once

#include <span>

#include "python/source.hpp"

// The words of one logical line of Python.
namespace ldwhy::python {

struct Token {
  enum class Kind : uint8_t { Name, Number, String, Operator };

  Kind kind = Kind::Operator;
  std::string_view text{};    // Of a string, as written between its quotes.
  std::string_view prefix{};  // The r or f before a string.
  size_t span = 0;            // Of a bracket: how far away its partner is.

  bool is(std::string_view word) const { return kind != Kind::String && text == word; }
};
using Tokens = std::span<const Token>;

// They point into the line. None if its brackets do not match.
std::vector<Token> tokens_of(const PythonStatement& line);

// `words` are parted by spaces.
bool is_among(std::string_view words, std::string_view word);
// The first of them outside brackets; or else the size.
size_t find_outer(Tokens tokens, std::string_view words);
// The parts between the separators that are outside brackets, without the empty ones.
std::vector<Tokens> split_outer(Tokens tokens, std::string_view separator);
inline Tokens after(Tokens tokens, size_t position) {
  return tokens.subspan(std::min(position + 1, tokens.size()));
}
// Their text, without spaces: os.path for the three tokens of that.
std::string joined(Tokens tokens);

// What a string stands for. The fields of an f-string are left as they are.
std::string unescaped(const Token& string);

}  // namespace ldwhy::python
