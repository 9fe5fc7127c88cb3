#pragma once

#include "cli/options.hpp"
#include "findings/policy.hpp"

namespace ldwhy {

struct DependencyTree;

// The last step of a command: applies the policy, prints the result in the chosen format and its problems on
// standard error, and returns the exit status. Throws std::system_error if the result cannot be written.
int deliver(Report report, const Policy& policy, const Options& options);
int deliver(DependencyTree tree, const Policy& policy, const Options& options);

}  // namespace ldwhy
