#pragma once

#include <clang-c/Index.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ldwhy::port {

struct Token {
  std::string_view text;
  unsigned offset = 0;
  bool is_name = false;
  bool opens_line = false;  // Of a logical line: a backslash joins two.
};
using Tokens = std::span<const Token>;

// From an #if to its #endif, with all its branches, or a whole `if constexpr`, of which an instantiation has
// only one. Include guards are left out.
struct Conditional {
  unsigned begin = 0;
  unsigned end = 0;
  std::vector<std::string_view> names{};  // Those that its conditions mention.
  bool is_directive = true;

  bool holds(unsigned offset) const { return begin <= offset && offset < end; }
};

// `name(argument)`, as the offsets of its name and of the end of its parenthesis.
struct Invocation {
  std::string_view name;
  unsigned begin = 0;
  unsigned end = 0;
};

// A file as it is written, with the branches that the preprocessor skipped.
class SourceText {
 public:
  SourceText(CXTranslationUnit unit, CXFile file);

  std::string_view content() const { return content_; }
  bool is_system() const { return is_system_; }
  Tokens tokens() const { return tokens_; }
  Tokens comments() const { return comments_; }
  const std::vector<Conditional>& conditionals() const { return conditionals_; }

  // The tokens that start in [begin, end).
  Tokens between(unsigned begin, unsigned end) const;
  Tokens rest_of_line(unsigned offset) const;
  // With the lines that backslashes join to it.
  Tokens whole_line(unsigned offset) const;
  // From the `;` or brace before `offset` to the one after it.
  Tokens statement_at(unsigned offset) const;
  // The name at `offset`, and each name whose parentheses are open there.
  std::vector<std::string_view> names_around(unsigned offset) const;
  // The one whose only argument starts at `offset`.
  std::optional<Invocation> invocation_before(unsigned offset) const;
  int line_of(unsigned offset) const;

 private:
  size_t index_at(unsigned offset) const;
  size_t end_of_group(size_t opening) const;
  size_t end_of_branch(size_t first) const;
  void add_constexpr_test(size_t at);
  void find_conditionals();

  std::string_view content_;
  bool is_system_ = false;
  std::vector<Token> tokens_;
  std::vector<Token> comments_;
  std::vector<Conditional> conditionals_;
};

// With single spaces where the source has any.
std::string spelled(Tokens tokens);

}  // namespace ldwhy::port
