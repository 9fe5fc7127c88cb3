#pragma once
#include "support/text.hpp"

namespace ldwhy::port {

// How the build compiles one file.
struct Compilation {
  std::string path;       // Absolute.
  std::string shown;      // As the report names it.
  std::string directory;  // Where relative paths in the flags start.
  std::string compiler{};
  Strings flags{};          // With response files expanded.
  std::string component{};  // Its CMake target, or its folder.
  std::string problem{};    // Why it cannot be examined, if that is known already.
};

// `place` is a compile_commands.json or its folder. Keeps those at or under the paths of `only`, if it has
// any. These throw UsageError.
std::vector<Compilation> read_database(const std::string& place, const Strings& only,
                                       const Strings& more_flags);
std::vector<Compilation> named_files(const Strings& paths, const Strings& flags);

}  // namespace ldwhy::port
