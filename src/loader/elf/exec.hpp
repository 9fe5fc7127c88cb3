#pragma once

#include "loader/elf/elf_process.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// The kernel's part of starting a process: adds the program, and chooses the loader if there is one to run.
void execute_program(ElfProcess& process, const Scenario& scenario);

}  // namespace ldwhy
