#pragma once

#include "loader/process.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// Does what the target's loader would, except that it goes on after a failure.
// Throws UsageError if the scenario's program cannot be read.
std::unique_ptr<Process> simulate(const TargetSystem& system, const Scenario& scenario);

}  // namespace ldwhy
