#pragma once

#include "linker/simulate.hpp"
#include "linker/symbol_resolver.hpp"

// What the shared libraries of a link need in their turn.
namespace ldwhy::linking {

// GNU ld loads the libraries that those on its line depend on, to see whether a program would be complete.
void add_dependencies(const LinkEnvironment& environment, SymbolResolver& resolver);

void check_library_references(SymbolResolver& resolver);

}  // namespace ldwhy::linking
