#pragma once

#include "commands/packages/bundles/shell_values.hpp"

namespace ldwhy {

// What an AppImage's AppRun does before the application starts. Paths are those of the tree.
struct Launch {
  NamedValues variables{};  // Those that it sets.
  std::string working_directory{};
  std::string program{};        // Empty if it is not known.
  std::string unstartable{};    // What is certain to be started, and is absent or may not be executed.
  std::string loader{};         // One of the bundle's own, in the place of the system's.
  std::string unused_folder{};  // It holds a C library that is only for older systems.
  bool is_guessed = false;      // It could not be read in full, so its usual folders were assumed.
};

// `members` are the regular files in `folder`. Nothing is run.
Launch read_launcher(const FileTree& files, const std::string& folder, const Strings& members,
                     const Variables& inherited);

}  // namespace ldwhy
