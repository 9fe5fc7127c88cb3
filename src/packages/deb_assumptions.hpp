#pragma once

#include "diagnose/finding.hpp"
#include "packages/open_package.hpp"

namespace ldwhy {

// Turns the errors that installing a Debian package's absent dependencies would cure into assumptions.
void assume_absent_dependencies(const OpenPackage& package, std::vector<Target>& targets);

}  // namespace ldwhy
