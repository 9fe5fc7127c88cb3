#pragma once

#include "python/source.hpp"

namespace ldwhy {

// One for each logical line of Python source, with its indentation.
std::vector<PythonStatement> logical_lines(std::string_view source);
inline size_t indent_of(const PythonStatement& line) { return line.code.find_first_not_of(kWhitespace); }
constexpr int nesting_change(char c) {
  return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

}  // namespace ldwhy
