#pragma once

#include "commands/packages/open_package.hpp"

// Debian's control files: a package's own, and dpkg's status file.
namespace ldwhy {

// With its continuation lines. Empty if the paragraph has no such field.
std::string_view control_field(std::string_view paragraph, std::string_view name);
// Goes by names alone: a release that is installed but too old is there to be judged.
AbsentDependencies find_absent_dependencies(const FileTree& system, std::string_view control);

}  // namespace ldwhy
