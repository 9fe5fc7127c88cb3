#pragma once

#include "port/examination.hpp"
#include "port/toolchain.hpp"

namespace ldwhy::port {

// libclang has no assembler, so the file is judged by the instructions that the preprocessor leaves in it.
Examination examine_assembly_file(const Compilation& compilation, const Flags& flags,
                                  const Toolchain& toolchain, const Machine& machine);

}  // namespace ldwhy::port
