#pragma once

#include "commands/explain/this_machine.hpp"

namespace ldwhy {

// A target for each file that the log shows to fail. None if it shows no failure that ldwhy knows.
std::vector<Target> explain_log(const PastedLog& log, const ThisMachine& here);

}  // namespace ldwhy
