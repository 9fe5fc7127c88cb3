#pragma once

#include <deque>

#include "commands/matrix/install.hpp"

namespace ldwhy {

// A target for each plugin with each install, and the table of them. Plugins are paths as typed.
// Throws UsageError if one cannot be read.
Report judge_matrix(const std::vector<std::string>& plugins, const std::deque<Install>& installs);

}  // namespace ldwhy
