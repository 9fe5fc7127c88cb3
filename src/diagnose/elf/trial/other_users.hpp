#pragma once

#include "diagnose/elf/trial/side_effects.hpp"
#include "inventory/inventory.hpp"

namespace ldwhy {

// The other processes that load `library`: those of the programs, and of the libraries that nothing else
// needs, around it and around `subject`. Both are real paths.
std::vector<Witness> other_users_of(const Inventory& inventory, const std::string& library,
                                    const std::string& subject);

}  // namespace ldwhy
