#pragma once

#include "linker/simulate.hpp"
#include "linker/symbol_resolver.hpp"

// The steps of simulate_link once the inputs are found, in its order.
namespace ldwhy::linking {

// The three ways in which linkers choose archive members and shared libraries.
// GNU ld and gold: each input is read once where it stands, except in a group.
void select_in_order(SymbolResolver& resolver);
// lld: an archive that has been passed still answers.
void select_remembering(SymbolResolver& resolver);
// mold: the best definition among all inputs answers, wherever it stands.
void select_by_rank(SymbolResolver& resolver);

// GNU ld loads the libraries that those on its line depend on, to see whether a program would be complete.
void add_dependencies(const LinkEnvironment& environment, SymbolResolver& resolver);

// What --gc-sections does: drops each section that nothing leads to from the entry point or the exports.
void drop_unreachable_sections(LinkTrace& trace);

// What keeps this relocation of `section` out of a position-independent output, if anything does.
std::optional<FixedAddress> find_fixed_address(const LinkTrace& trace, const Unit& unit,
                                               const Section& section, const Relocation& relocation);

// Whether the linker defines this symbol itself when nothing else does.
bool is_provided_by_linker(const LinkTrace& trace, std::string_view symbol);

void check_library_references(SymbolResolver& resolver);

}  // namespace ldwhy::linking
