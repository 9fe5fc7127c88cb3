#pragma once

#include "diagnose/checker.hpp"
#include "packages/open_package.hpp"

namespace ldwhy {

// Brings what the package declares to bear on the judgements of its files. `checker` is for its tree.
void judge_as_packaged(const OpenPackage& package, const Checker& checker, Report& report);

// The target for a package that cannot be unpacked.
Target damaged_package(const std::string& typed, std::string_view damage);

}  // namespace ldwhy
