#include "python/windows/tokens.hpp"

#include "python/logical_lines.hpp"

namespace ldwhy::python {
namespace {

bool is_of_word(char c) { return is_identifier_char(c) || static_cast<unsigned char>(c) >= 0x80; }

size_t length_of_operator(std::string_view code) {
  if (code.size() < 2) return 1;
  const bool is_doubled = code[0] == code[1] && has(std::string_view("*/<>"), code[0]);
  return is_doubled || (code[1] == '=' && has(std::string_view("=!<>:+-*/|&%"), code[0])) ? 2 : 1;
}

}  // namespace

bool is_among(std::string_view words, std::string_view word) {
  if (word.empty()) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

std::vector<Token> tokens_of(const PythonStatement& line) {
  std::vector<Token> tokens;
  std::vector<size_t> open;
  auto string = line.strings.begin();
  for (std::string_view code = trim(line.code); !code.empty(); code = trim(code)) {
    size_t length = static_cast<size_t>(std::ranges::find_if_not(code, is_of_word) - code.begin());
    const std::string_view word = code.substr(0, length);
    if (code.substr(length).starts_with('"') && length < 3 &&
        word.find_first_not_of("rRbBfFuU") == std::string_view::npos) {
      tokens.push_back({Token::Kind::String, *string++, word});
      ++length;
    } else if (length > 0) {
      tokens.push_back({is_digit(code[0]) ? Token::Kind::Number : Token::Kind::Name, word});
    } else {
      length = length_of_operator(code);
      tokens.push_back({Token::Kind::Operator, code.substr(0, length)});
      if (nesting_change(code[0]) > 0) open.push_back(tokens.size() - 1);
      if (nesting_change(code[0]) < 0) {
        if (open.empty()) return {};
        tokens.back().span = tokens[open.back()].span = tokens.size() - 1 - open.back();
        open.pop_back();
      }
    }
    code.remove_prefix(length);
  }
  if (!open.empty()) tokens.clear();
  return tokens;
}

size_t find_outer(Tokens tokens, std::string_view words) {
  for (size_t i = 0; i < tokens.size(); i += tokens[i].span + 1) {
    if (tokens[i].kind != Token::Kind::String && is_among(words, tokens[i].text)) return i;
  }
  return tokens.size();
}

std::vector<Tokens> split_outer(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const size_t end = find_outer(tokens, separator);
    if (end > 0) parts.push_back(tokens.first(end));
    tokens = after(tokens, end);
  }
  return parts;
}

std::string joined(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text;
  return text;
}

std::string unescaped(const Token& string) {
  if (contains(lowercase(string.prefix), "r")) return std::string(string.text);
  constexpr std::string_view kEscapes = "\\'\"nrt";
  constexpr std::string_view kMeanings = "\\'\"\n\r\t";
  std::string text;
  for (size_t i = 0; i < string.text.size(); ++i) {
    const bool may_escape = string.text[i] == '\\' && i + 1 < string.text.size();
    const size_t escape = may_escape ? kEscapes.find(string.text[i + 1]) : std::string_view::npos;
    text += escape == std::string_view::npos ? string.text[i] : kMeanings[escape];
    i += escape != std::string_view::npos;
  }
  return text;
}

}  // namespace ldwhy::python
