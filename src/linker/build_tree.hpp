#pragma once

#include "linker/toolchain.hpp"

namespace ldwhy::linking {

// One link of a build.
struct BuildStep {
  std::string target;  // The build system's name for it.
  std::string output;  // From the top of the build tree.
  std::string directory;
  Strings command;
  bool is_built_by_default = true;

  bool is_called(std::string_view name) const;
};

// The links of a tree that CMake made for Make, or that anything made for Ninja. Throws UsageError for a
// folder that is neither.
std::vector<BuildStep> read_build_tree(const FileTree& files, const Toolchain& toolchain,
                                       const std::string& top);

}  // namespace ldwhy::linking
