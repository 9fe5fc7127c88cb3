#pragma once

#include "commands/packages/open_package.hpp"
#include "findings/finding.hpp"

namespace ldwhy {

// Turns the errors that installing a Debian package's absent dependencies would cure into assumptions, and
// those that it might cure into a problem.
void assume_absent_dependencies(const OpenPackage& package, Report& report);

}  // namespace ldwhy
