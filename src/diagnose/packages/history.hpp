#pragma once

#include "findings/finding.hpp"
#include "inventory/inventory.hpp"
#include "knowledge/symbol_history.hpp"

// What the history of a framework's symbols says of a file.
namespace ldwhy {

// By all that they import. A binary may be null.
std::optional<BuiltFor> history_of(const std::vector<const Binary*>& binaries);
inline std::optional<BuiltFor> history_of(const Binary* binary) { return history_of(std::vector{binary}); }
Fact range_of(const BuiltFor& built);

// For the findings that no installed package accounts for, such as those from a pasted line.
void name_release_by_history(const Inventory& inventory, Target& target);

}  // namespace ldwhy
