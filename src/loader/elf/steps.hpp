#pragma once

#include "loader/elf/elf_process.hpp"
#include "loader/scenario.hpp"

// The steps of a load that keep no state of their own, in their order.
namespace ldwhy {

// The kernel's part of starting a process: adds the program, and chooses the loader if there is one to run.
void execute_program(ElfProcess& process, const Scenario& scenario);

// The checks between mapping and relocation: symbol versions, packed relocations and the processor's level.
void check_gates(ElfProcess& process, const LoadedObject& object);

// The library that one of the version needs of `user` names.
const LoadedObject* versioned_library(const ElfProcess& process, const LoadedObject& user,
                                      std::string_view name);

// The order in which the objects of one load are relocated: dependencies first, and the head of `list` last.
// It decides who gets the last of the static TLS, and whose definition of a unique symbol is kept.
Scope relocation_order(const Scope& list, const LoaderProfile& profile);

// Takes these steps.
std::unique_ptr<Process> simulate_elf(const TargetSystem& system, const Scenario& scenario);

}  // namespace ldwhy
