#pragma once

#include "port/examination.hpp"
#include "port/toolchain.hpp"

namespace ldwhy::port {

// What the preprocessor leaves in the file is x86 code if it names x86 registers, and is else assembled.
Examination examine_assembly_file(const Compilation& compilation, const Flags& flags,
                                  const Toolchain& toolchain, const Machine& machine);

}  // namespace ldwhy::port
