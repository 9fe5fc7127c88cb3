#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

// SARIF 2.1.0: a rule for each cause that occurs, and a result for each finding of each target.
std::string render_sarif(const Report& report);

}  // namespace ldwhy
