#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/build_target.hpp"

// Which of the builds that a bundle carries for several systems is the target's.
namespace ldwhy {

// The package's members, without those of a zip or an AppImage that are set apart for another system.
Strings members_to_judge(const OpenPackage& package, const Checker& checker, Facts& notes);

// For a file that is opened only on request: makes warnings of its errors, if it only lacks libraries.
void excuse_outside_libraries(Target& target);

}  // namespace ldwhy
