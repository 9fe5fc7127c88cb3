#pragma once

#include "cli/options.hpp"

// Each returns the exit status.
namespace ldwhy {

int check_command(const Options& options);
int tree_command(const Options& options);

}  // namespace ldwhy
