#pragma once

#include "diagnose/inquiry.hpp"
#include "diagnose/plan.hpp"
#include "loader/process.hpp"

namespace ldwhy {

// One finding for each root cause of the faults of `process`, which came from `plan`. Errors come first.
// With `dropped_advice`, fixes that would have to be tried first are left out, and that is noted there.
Findings diagnose(const Process& process, const Plan& plan, const Inquiry& asked, bool audits,
                  bool* dropped_advice = nullptr);

}  // namespace ldwhy
