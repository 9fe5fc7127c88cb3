#pragma once

#include "formats/elf/architecture.hpp"

// The relocation types that glibc's loader accepts on each machine.
namespace ldwhy {

RelocationKind classify_x86_64(uint32_t type);
RelocationKind classify_i386(uint32_t type);
RelocationKind classify_aarch64(uint32_t type);
RelocationKind classify_arm(uint32_t type);
RelocationKind classify_s390x(uint32_t type);
RelocationKind classify_ppc64(uint32_t type);
RelocationKind classify_riscv64(uint32_t type);

}  // namespace ldwhy
