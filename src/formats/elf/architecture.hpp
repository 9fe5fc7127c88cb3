#pragma once

#include <string>

#include "formats/elf/file.hpp"

namespace ldwhy {

// What a dynamic relocation asks of the loader.
enum class RelocationKind : uint8_t {
  Unknown,
  NoLookup,
  Resolver,  // Calls an IFUNC resolver.
  Address,
  JumpSlot,
  Copy,
  TlsDynamic,
  TlsInitialExec,
  TlsDescriptor,
};

// By type. One that glibc's loader does not accept on this machine is Unknown.
std::vector<RelocationKind> relocation_kinds_of(uint16_t machine);

// The facts about one processor family and ABI that loading depends on.
struct Architecture {
  std::string_view name;
  uint16_t machine = 0;
  bool wide = true;
  std::endian order = std::endian::little;
  std::string_view triplet;
  std::string_view musl_name;
  std::vector<std::string_view> glibc_interpreters;
  std::vector<uint32_t> cache_flags;
  std::vector<RelocationKind> relocation_kinds = relocation_kinds_of(machine);
  uint32_t got_relocation = 0;  // The type that fills a GOT slot, where it differs from a plain address.
  bool stack_executable_by_default = false;
  bool tls_below_thread_pointer = false;
  uint64_t thread_control_block = 0;  // The bytes before the first TLS block, where blocks lie above.
  uint64_t tls_alignment = 16;

  RelocationKind classify(uint32_t type) const {
    return type < relocation_kinds.size() ? relocation_kinds[type] : RelocationKind::Unknown;
  }
};

const std::vector<Architecture>& known_architectures();
// Null for a machine whose relocations ldwhy does not know.
const Architecture* find_architecture(const ElfHeader& header);
const Architecture* find_architecture(std::string_view name);
// Also for machines that ldwhy does not know: "mips", or "machine 0x1234".
std::string machine_name(const ElfHeader& header);
// Whether e_flags name one calling convention: the float ABI on arm and riscv, ELFv1 or v2 on ppc64.
bool same_calling_convention(const ElfHeader& one, const ElfHeader& other);

}  // namespace ldwhy
