#pragma once

#include "commands/link_run/launch.hpp"
#include "findings/finding.hpp"

namespace ldwhy::linking {

// Whoever runs a build edits its files, and not the command. This says a cure in the terms of the build
// system, where the command shows which that is.
void advise_for_build(const FileTree& files, const Launch& launch, Target& target);

}  // namespace ldwhy::linking
