#pragma once

#include "linker/symbol_resolver.hpp"

// The three ways in which linkers choose archive members and shared libraries.
namespace ldwhy::linking {

// GNU ld and gold: each input is read once where it stands, except in a group.
void select_in_order(SymbolResolver& resolver);
// lld: an archive that has been passed still answers.
void select_remembering(SymbolResolver& resolver);
// mold: the best definition among all inputs answers, wherever it stands.
void select_by_rank(SymbolResolver& resolver);

}  // namespace ldwhy::linking
