#pragma once

#include "diagnose/inquiry.hpp"
#include "diagnose/plan.hpp"
#include "loader/process.hpp"

namespace ldwhy {

// One finding for each root cause of the faults of `process`, which came from `plan`. Errors come first.
// With `is_cut_short`, it tries no advice and looks for symbols only beside their user, and notes there
// whether that has left anything out.
Findings diagnose(const Process& process, const Plan& plan, const Inquiry& asked, bool audits,
                  bool* is_cut_short = nullptr);

}  // namespace ldwhy
