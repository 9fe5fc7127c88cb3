#include "formats/elf/relocation_kinds.hpp"

namespace ldwhy {

using enum RelocationKind;

RelocationKind classify_x86_64(uint32_t type) {
  switch (type) {
    case R_X86_64_NONE:
    case R_X86_64_RELATIVE:
    case R_X86_64_RELATIVE64: return NoLookup;
    case R_X86_64_IRELATIVE: return Resolver;
    case R_X86_64_64:
    case R_X86_64_32:
    case R_X86_64_PC32:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_SIZE32:
    case R_X86_64_SIZE64: return Address;
    case R_X86_64_JUMP_SLOT: return JumpSlot;
    case R_X86_64_COPY: return Copy;
    case R_X86_64_DTPMOD64:
    case R_X86_64_DTPOFF64: return TlsDynamic;
    case R_X86_64_TPOFF64: return TlsInitialExec;
    case R_X86_64_TLSDESC: return TlsDescriptor;
    default: return Unknown;
  }
}

RelocationKind classify_i386(uint32_t type) {
  switch (type) {
    case R_386_NONE:
    case R_386_RELATIVE: return NoLookup;
    case R_386_IRELATIVE: return Resolver;
    case R_386_32:
    case R_386_PC32:
    case R_386_GLOB_DAT:
    case R_386_SIZE32: return Address;
    case R_386_JMP_SLOT: return JumpSlot;
    case R_386_COPY: return Copy;
    case R_386_TLS_DTPMOD32:
    case R_386_TLS_DTPOFF32: return TlsDynamic;
    case R_386_TLS_TPOFF:
    case R_386_TLS_TPOFF32: return TlsInitialExec;
    case R_386_TLS_DESC: return TlsDescriptor;
    default: return Unknown;
  }
}

RelocationKind classify_aarch64(uint32_t type) {
  switch (type) {
    case R_AARCH64_NONE:
    case R_AARCH64_RELATIVE: return NoLookup;
    case R_AARCH64_IRELATIVE: return Resolver;
    case R_AARCH64_ABS64:
    case R_AARCH64_ABS32:
    case R_AARCH64_GLOB_DAT: return Address;
    case R_AARCH64_JUMP_SLOT: return JumpSlot;
    case R_AARCH64_COPY: return Copy;
    case R_AARCH64_TLS_DTPMOD:
    case R_AARCH64_TLS_DTPREL: return TlsDynamic;
    case R_AARCH64_TLS_TPREL: return TlsInitialExec;
    case R_AARCH64_TLSDESC: return TlsDescriptor;
    default: return Unknown;
  }
}

RelocationKind classify_arm(uint32_t type) {
  switch (type) {
    case R_ARM_NONE:
    case R_ARM_RELATIVE: return NoLookup;
    case R_ARM_IRELATIVE: return Resolver;
    case R_ARM_ABS32:
    case R_ARM_PC24:
    case R_ARM_GLOB_DAT: return Address;
    case R_ARM_JUMP_SLOT: return JumpSlot;
    case R_ARM_COPY: return Copy;
    case R_ARM_TLS_DTPMOD32:
    case R_ARM_TLS_DTPOFF32: return TlsDynamic;
    case R_ARM_TLS_TPOFF32: return TlsInitialExec;
    case R_ARM_TLS_DESC: return TlsDescriptor;
    default: return Unknown;
  }
}

RelocationKind classify_s390x(uint32_t type) {
  switch (type) {
    case R_390_NONE:
    case R_390_RELATIVE: return NoLookup;
    case R_390_IRELATIVE: return Resolver;
    case R_390_64:
    case R_390_32:
    case R_390_16:
    case R_390_8:
    case R_390_PC64:
    case R_390_PC32:
    case R_390_PC32DBL:
    case R_390_PC16:
    case R_390_PC16DBL:
    case R_390_GLOB_DAT: return Address;
    case R_390_JMP_SLOT: return JumpSlot;
    case R_390_COPY: return Copy;
    case R_390_TLS_DTPMOD:
    case R_390_TLS_DTPOFF: return TlsDynamic;
    case R_390_TLS_TPOFF: return TlsInitialExec;
    default: return Unknown;
  }
}

RelocationKind classify_ppc64(uint32_t type) {
  switch (type) {
    case R_PPC64_NONE:
    case R_PPC64_RELATIVE: return NoLookup;
    case R_PPC64_IRELATIVE:
    case R_PPC64_JMP_IREL: return Resolver;
    case R_PPC64_ADDR64:
    case R_PPC64_UADDR64:
    case R_PPC64_ADDR32:
    case R_PPC64_UADDR32:
    case R_PPC64_ADDR30:
    case R_PPC64_ADDR24:
    case R_PPC64_ADDR16:
    case R_PPC64_UADDR16:
    case R_PPC64_ADDR16_LO:
    case R_PPC64_ADDR16_HI:
    case R_PPC64_ADDR16_HA:
    case R_PPC64_ADDR16_DS:
    case R_PPC64_ADDR16_LO_DS:
    case R_PPC64_ADDR16_HIGH:
    case R_PPC64_ADDR16_HIGHA:
    case R_PPC64_ADDR16_HIGHER:
    case R_PPC64_ADDR16_HIGHERA:
    case R_PPC64_ADDR16_HIGHEST:
    case R_PPC64_ADDR16_HIGHESTA:
    case R_PPC64_ADDR14:
    case R_PPC64_ADDR14_BRTAKEN:
    case R_PPC64_ADDR14_BRNTAKEN:
    case R_PPC64_REL32:
    case R_PPC64_REL64:
    case R_PPC64_GLOB_DAT: return Address;
    case R_PPC64_JMP_SLOT: return JumpSlot;
    case R_PPC64_COPY: return Copy;
    case R_PPC64_DTPMOD64:
    case R_PPC64_DTPREL64: return TlsDynamic;
    case R_PPC64_TPREL64:
    case R_PPC64_TPREL16:
    case R_PPC64_TPREL16_LO:
    case R_PPC64_TPREL16_HI:
    case R_PPC64_TPREL16_HA:
    case R_PPC64_TPREL16_DS:
    case R_PPC64_TPREL16_LO_DS:
    case R_PPC64_TPREL16_HIGH:
    case R_PPC64_TPREL16_HIGHA:
    case R_PPC64_TPREL16_HIGHER:
    case R_PPC64_TPREL16_HIGHERA:
    case R_PPC64_TPREL16_HIGHEST:
    case R_PPC64_TPREL16_HIGHESTA: return TlsInitialExec;
    default: return Unknown;
  }
}

RelocationKind classify_riscv64(uint32_t type) {
  switch (type) {
    case R_RISCV_NONE:
    case R_RISCV_RELATIVE: return NoLookup;
    case R_RISCV_IRELATIVE: return Resolver;
    case R_RISCV_64: return Address;
    case R_RISCV_JUMP_SLOT: return JumpSlot;
    case R_RISCV_COPY: return Copy;
    case R_RISCV_TLS_DTPMOD64:
    case R_RISCV_TLS_DTPREL64: return TlsDynamic;
    case R_RISCV_TLS_TPREL64: return TlsInitialExec;
    default: return Unknown;
  }
}

}  // namespace ldwhy
