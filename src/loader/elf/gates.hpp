#pragma once

#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// The checks between mapping and relocation: symbol versions, packed relocations and the processor's level.
void check_gates(ElfProcess& process, const LoadedObject& object);

// The library that one of the version needs of `user` names.
const LoadedObject* versioned_library(const ElfProcess& process, const LoadedObject& user,
                                      std::string_view name);

}  // namespace ldwhy
