#pragma once

#include "formats/elf/object_file.hpp"

// The symbol tables that compilers put beside intermediate code for the linker's sake. Each reader gives
// nothing for a file whose table is absent or in a form that it does not know.
namespace ldwhy {

std::optional<std::vector<LinkSymbol>> read_gcc_lto_symbols(const ElfSections& sections);
std::optional<std::vector<LinkSymbol>> read_bitcode_symbols(std::string_view bytes);

}  // namespace ldwhy
