#pragma once

#include "cli/options.hpp"

namespace ldwhy {

struct DependencyTree;

// The last step of a command: applies the policy, prints the result in the chosen format and its problems on
// standard error, and returns the exit status. Throws SystemError if the result cannot be written.
int deliver(Report report, const Options& options);
int deliver(DependencyTree tree, const Options& options);

}  // namespace ldwhy
