#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/scan.hpp"

namespace ldwhy {

// Judges the members that are named, or else all, by what the package declares. `checker` is for its tree.
Report judge_package(const OpenPackage& package, const Checker& checker,
                     const std::vector<std::string>& named, const ProgressCallback& progress);

// The target for a package that cannot be unpacked.
Target damaged_package(const std::string& typed, std::string_view damage);

}  // namespace ldwhy
