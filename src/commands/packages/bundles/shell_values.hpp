#pragma once

#include <map>

#include "files/file_tree.hpp"
#include "loader/variables.hpp"
#include "support/text.hpp"

namespace ldwhy {

// In a value, it stands for what only running the script would tell.
inline constexpr char kUnknownPart = '\1';
inline bool is_known(std::string_view value) { return !has(value, kUnknownPart); }

using NamedValues = std::map<std::string, std::string, std::less<>>;

// The variables of a shell, and the expansion of its words.
class ShellValues {
 public:
  ShellValues(const FileTree& files, const Variables& inherited) : files_(files), inherited_(inherited) {}

  NamedValues values;  // Those that differ from what was inherited.
  std::string working_directory;

  std::string get(std::string_view name) const;
  // Without splitting it into fields.
  std::string expand(std::string_view word);
  std::string path_of(std::string_view name) const;

 private:
  std::string expand(std::string_view word, bool is_quoted);
  std::string expand_parameter(std::string_view inside);
  std::string output_of(std::string_view script);
  const std::string& machine_name();

  const FileTree& files_;
  const Variables& inherited_;
  std::string machine_name_;
  int depth_ = 0;
};

}  // namespace ldwhy
