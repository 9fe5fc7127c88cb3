#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// Tries each proposal of the findings in the model, on top of those before it, and leaves in its place the
// fixes and edits that cure the fault and change nothing else. `inquiry` is about the process of `scenario`.
void try_advice(const Inquiry& inquiry, const Scenario& scenario, std::vector<Finding>& findings);

}  // namespace ldwhy
