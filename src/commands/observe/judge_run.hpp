#pragma once

#include "commands/observe/recording.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// What failed to load and why. A failure is an error if the command failed of it, and otherwise a warning.
// The target's path is left for the caller to set.
Target judge_run(const Recording& recording, const Checker& checker);

// What the record does not cover. With any, finding nothing is no pass.
Facts gaps_in(const Recording& recording);

// For an end that no refusal of the loader accounts for. `stuck` is that of a constructor that was running.
Finding describe_ending(const Recording& recording, const Finding* stuck);
Finding describe_failed_import(const FailedImport& failure, const std::string& interpreter);
Fact fate_of(const Recording& recording);

}  // namespace ldwhy
