#pragma once

#include "loader/elf/elf_process.hpp"

// The shortcut to a verdict. For most references it matters only that something in scope defines them, and
// not which object does.
namespace ldwhy {

// Throws FormatError if the relocations of `user`, or their symbols, are damaged.
const KnownProviders& providers_for(const Runtime& runtime, const LoadedObject& user);
// Does the work of providers_for in advance, if there is enough of it to pay for threads.
void find_providers_on_all_cores(const Runtime& runtime, const Scope& users);

}  // namespace ldwhy
