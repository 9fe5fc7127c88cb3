#pragma once

#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// The order in which the objects of one load are relocated: dependencies first, and the head of `list` last.
// It decides who gets the last of the static TLS, and whose definition of a unique symbol is kept.
Scope relocation_order(const Scope& list, const LoaderProfile& profile);

}  // namespace ldwhy
