#pragma once

#include "commands/packages/open_package.hpp"
#include "findings/finding.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

// Adds a finding for each module that a Python which installs the wheel would not find. `system` is for the
// wheel's tree.
void hold_to_python_tags(const OpenPackage& wheel, const TargetSystem& system, std::vector<Target>& targets);

}  // namespace ldwhy
