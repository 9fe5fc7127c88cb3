#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

// Makes one finding of those that share a cause and a root, puts errors first, and demangles the symbols.
std::vector<Finding> consolidate(std::vector<Finding> findings);

}  // namespace ldwhy
