#pragma once

#include "os/native_paths.hpp"
#include "os/this_process.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

// The environment whose Scripts folder holds ldwhy.exe, or nothing. Whoever starts it there by its path means
// that one; if PATH leads to it, PATH also says which Python is meant.
inline std::string own_windows_prefix(std::string_view path_variable) {
  const std::string folder(directory_of(own_program()));
  const auto is_it = [&](const std::string& entry) {
    return lowercase(without_trailing_slashes(entry)) == lowercase(folder);
  };
  if (lowercase(base_name(folder)) != "scripts" || std::ranges::any_of(folders_of_path(path_variable), is_it))
    return "";
  return std::string(directory_of(folder));
}

}  // namespace ldwhy
