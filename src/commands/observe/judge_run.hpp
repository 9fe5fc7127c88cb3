#pragma once

#include "commands/observe/recording.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// What failed to load and why. A failure is an error if the command failed of it, and otherwise a warning.
// The target's path is left for the caller to set.
Target judge_run(const Recording& recording, const Checker& checker);

}  // namespace ldwhy
