#pragma once

#include "diagnose/inquiry.hpp"
#include "diagnose/plan.hpp"
#include "loader/process.hpp"

namespace ldwhy {

// One finding for each root cause of the faults of `process`, which came from `plan`. Errors come first.
Findings diagnose(const Process& process, const Plan& plan, const Inquiry& asked, bool audits);

}  // namespace ldwhy
