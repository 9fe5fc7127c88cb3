#pragma once

#include "loader/process.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// The kernel's part of starting a process: adds the program, and chooses the loader if there is one to run.
void execute_program(Process& process, const Scenario& scenario);

}  // namespace ldwhy
