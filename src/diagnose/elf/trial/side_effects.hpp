#pragma once

#include "diagnose/elf/trial/alteration.hpp"
#include "inventory/inventory.hpp"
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
Fact side_effect_of(const TargetSystem& system, const Alteration& so_far, const Alteration& change,
                    const std::vector<Witness>& witnesses);

// The other processes that load `library`: those of the programs, and of the libraries that nothing else
// needs, around it and around `subject`. Both are real paths.
std::vector<Witness> other_users_of(const Inventory& inventory, const std::string& library,
                                    const std::string& subject);

// How a library that `object` may open later, or one that such a library needs, would come to be another
// file or none for its `twin`. Empty if none would.
Fact effect_on_later_loads(const Process& before, const LoadedObject& object, const Process& after,
                           const LoadedObject& twin);

}  // namespace ldwhy
