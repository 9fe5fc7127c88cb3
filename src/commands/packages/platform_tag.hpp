#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// Adds a finding for each way in which a target breaks the wheel's platform tags. Verdicts stay as they are:
// the tag is a promise about other systems. `checker` is for the wheel's tree.
void hold_to_platform_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets);

}  // namespace ldwhy
