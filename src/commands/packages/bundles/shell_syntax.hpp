#pragma once

#include "support/text.hpp"

// As much of the shell's grammar as launchers use.
namespace ldwhy {

struct ScriptCommand {
  enum class Link : uint8_t { Always, IfTrue, IfFalse };

  Strings
      words;  // As written, without redirections. A keyword is alone, except `for`, `case` and `function`.
  Link link = Link::Always;
};
// These stand before the patterns of a branch of `case`: the second if the branch above may fall into it.
inline constexpr std::string_view kBranch = ";;", kBranchFallenInto = ";&";
using ScriptCommands = std::vector<ScriptCommand>;

ScriptCommands split_script(std::string_view text);

// Just past the character, escape, quotation or substitution that starts at `at`.
size_t end_of_shell_piece(std::string_view text, size_t at, int depth = 0);

}  // namespace ldwhy
