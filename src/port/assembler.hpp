#pragma once

#include "port/examination.hpp"
#include "port/toolchain.hpp"

namespace ldwhy::port {

// libclang has no assembler, so this takes the clang program beside it.
bool has_assembler();

// Assembles a file of assembly, or the inline assembly of one in C or C++, for the target.
Examination assemble(const Compilation& compilation, const Flags& flags, const Toolchain& toolchain,
                     const Machine& machine);

}  // namespace ldwhy::port
