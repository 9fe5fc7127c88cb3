#pragma once

#include "diagnose/elf/trial/alteration.hpp"
#include "loader/elf/elf_process.hpp"

// The one comparison behind all advice and every repair: apart from the fault, each dependency must be
// answered by the same file, and each symbol bind to the same definition.
namespace ldwhy {

// A process that a change may affect, and what is meant to differ in it.
struct Witness {
  Scenario scenario;
  std::vector<SoughtLibrary> sought{};
  std::string foreign_folder{};  // No library of this folder belongs in the process.
};

// What else would differ if `change` followed `so_far`, as in "app would load A instead of B". Empty if
// nothing would.
std::string side_effect_of(const TargetSystem& system, const Alteration& so_far, const Alteration& change,
                           const std::vector<Witness>& witnesses);

}  // namespace ldwhy
