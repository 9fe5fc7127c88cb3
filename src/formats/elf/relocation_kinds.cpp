#include <algorithm>

#include "formats/elf/architecture.hpp"

namespace ldwhy {

std::vector<RelocationKind> relocation_kinds_of(uint16_t machine) {
  using enum RelocationKind;
  struct Row {
    uint16_t machine;
    RelocationKind kind;
    std::vector<uint32_t> types;
  };
  static const std::vector<Row> rows = {
      {EM_X86_64, NoLookup, {R_X86_64_NONE, R_X86_64_RELATIVE, R_X86_64_RELATIVE64}},
      {EM_X86_64, Resolver, {R_X86_64_IRELATIVE}},
      {EM_X86_64,
       Address,
       {R_X86_64_64, R_X86_64_32, R_X86_64_PC32, R_X86_64_GLOB_DAT, R_X86_64_SIZE32, R_X86_64_SIZE64}},
      {EM_X86_64, JumpSlot, {R_X86_64_JUMP_SLOT}},
      {EM_X86_64, Copy, {R_X86_64_COPY}},
      {EM_X86_64, TlsDynamic, {R_X86_64_DTPMOD64, R_X86_64_DTPOFF64}},
      {EM_X86_64, TlsInitialExec, {R_X86_64_TPOFF64}},
      {EM_X86_64, TlsDescriptor, {R_X86_64_TLSDESC}},

      {EM_386, NoLookup, {R_386_NONE, R_386_RELATIVE}},
      {EM_386, Resolver, {R_386_IRELATIVE}},
      {EM_386, Address, {R_386_32, R_386_PC32, R_386_GLOB_DAT, R_386_SIZE32}},
      {EM_386, JumpSlot, {R_386_JMP_SLOT}},
      {EM_386, Copy, {R_386_COPY}},
      {EM_386, TlsDynamic, {R_386_TLS_DTPMOD32, R_386_TLS_DTPOFF32}},
      {EM_386, TlsInitialExec, {R_386_TLS_TPOFF, R_386_TLS_TPOFF32}},
      {EM_386, TlsDescriptor, {R_386_TLS_DESC}},

      {EM_AARCH64, NoLookup, {R_AARCH64_NONE, R_AARCH64_RELATIVE}},
      {EM_AARCH64, Resolver, {R_AARCH64_IRELATIVE}},
      {EM_AARCH64, Address, {R_AARCH64_ABS64, R_AARCH64_ABS32, R_AARCH64_GLOB_DAT}},
      {EM_AARCH64, JumpSlot, {R_AARCH64_JUMP_SLOT}},
      {EM_AARCH64, Copy, {R_AARCH64_COPY}},
      {EM_AARCH64, TlsDynamic, {R_AARCH64_TLS_DTPMOD, R_AARCH64_TLS_DTPREL}},
      {EM_AARCH64, TlsInitialExec, {R_AARCH64_TLS_TPREL}},
      {EM_AARCH64, TlsDescriptor, {R_AARCH64_TLSDESC}},

      {EM_ARM, NoLookup, {R_ARM_NONE, R_ARM_RELATIVE}},
      {EM_ARM, Resolver, {R_ARM_IRELATIVE}},
      {EM_ARM, Address, {R_ARM_ABS32, R_ARM_PC24, R_ARM_GLOB_DAT}},
      {EM_ARM, JumpSlot, {R_ARM_JUMP_SLOT}},
      {EM_ARM, Copy, {R_ARM_COPY}},
      {EM_ARM, TlsDynamic, {R_ARM_TLS_DTPMOD32, R_ARM_TLS_DTPOFF32}},
      {EM_ARM, TlsInitialExec, {R_ARM_TLS_TPOFF32}},
      {EM_ARM, TlsDescriptor, {R_ARM_TLS_DESC}},

      {EM_S390, NoLookup, {R_390_NONE, R_390_RELATIVE}},
      {EM_S390, Resolver, {R_390_IRELATIVE}},
      {EM_S390,
       Address,
       {R_390_64, R_390_32, R_390_16, R_390_8, R_390_PC64, R_390_PC32, R_390_PC32DBL, R_390_PC16,
        R_390_PC16DBL, R_390_GLOB_DAT}},
      {EM_S390, JumpSlot, {R_390_JMP_SLOT}},
      {EM_S390, Copy, {R_390_COPY}},
      {EM_S390, TlsDynamic, {R_390_TLS_DTPMOD, R_390_TLS_DTPOFF}},
      {EM_S390, TlsInitialExec, {R_390_TLS_TPOFF}},

      {EM_PPC64, NoLookup, {R_PPC64_NONE, R_PPC64_RELATIVE}},
      {EM_PPC64, Resolver, {R_PPC64_IRELATIVE, R_PPC64_JMP_IREL}},
      {EM_PPC64,
       Address,
       {R_PPC64_ADDR64,         R_PPC64_UADDR64,         R_PPC64_ADDR32,          R_PPC64_UADDR32,
        R_PPC64_ADDR30,         R_PPC64_ADDR24,          R_PPC64_ADDR16,          R_PPC64_UADDR16,
        R_PPC64_ADDR16_LO,      R_PPC64_ADDR16_HI,       R_PPC64_ADDR16_HA,       R_PPC64_ADDR16_DS,
        R_PPC64_ADDR16_LO_DS,   R_PPC64_ADDR16_HIGH,     R_PPC64_ADDR16_HIGHA,    R_PPC64_ADDR16_HIGHER,
        R_PPC64_ADDR16_HIGHERA, R_PPC64_ADDR16_HIGHEST,  R_PPC64_ADDR16_HIGHESTA, R_PPC64_ADDR14,
        R_PPC64_ADDR14_BRTAKEN, R_PPC64_ADDR14_BRNTAKEN, R_PPC64_REL32,           R_PPC64_REL64,
        R_PPC64_GLOB_DAT}},
      {EM_PPC64, JumpSlot, {R_PPC64_JMP_SLOT}},
      {EM_PPC64, Copy, {R_PPC64_COPY}},
      {EM_PPC64, TlsDynamic, {R_PPC64_DTPMOD64, R_PPC64_DTPREL64}},
      {EM_PPC64,
       TlsInitialExec,
       {R_PPC64_TPREL64, R_PPC64_TPREL16, R_PPC64_TPREL16_LO, R_PPC64_TPREL16_HI, R_PPC64_TPREL16_HA,
        R_PPC64_TPREL16_DS, R_PPC64_TPREL16_LO_DS, R_PPC64_TPREL16_HIGH, R_PPC64_TPREL16_HIGHA,
        R_PPC64_TPREL16_HIGHER, R_PPC64_TPREL16_HIGHERA, R_PPC64_TPREL16_HIGHEST, R_PPC64_TPREL16_HIGHESTA}},

      {EM_RISCV, NoLookup, {R_RISCV_NONE, R_RISCV_RELATIVE}},
      {EM_RISCV, Resolver, {R_RISCV_IRELATIVE}},
      {EM_RISCV, Address, {R_RISCV_64}},
      {EM_RISCV, JumpSlot, {R_RISCV_JUMP_SLOT}},
      {EM_RISCV, Copy, {R_RISCV_COPY}},
      {EM_RISCV, TlsDynamic, {R_RISCV_TLS_DTPMOD64, R_RISCV_TLS_DTPREL64}},
      {EM_RISCV, TlsInitialExec, {R_RISCV_TLS_TPREL64}},
  };
  std::vector<RelocationKind> kinds;
  for (const Row& row : rows) {
    if (row.machine != machine) continue;
    kinds.resize(std::max<size_t>(kinds.size(), std::ranges::max(row.types) + 1), Unknown);
    for (const uint32_t type : row.types) kinds[type] = row.kind;
  }
  return kinds;
}

}  // namespace ldwhy
