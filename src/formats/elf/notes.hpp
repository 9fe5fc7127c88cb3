#pragma once

#include "formats/elf/file.hpp"

namespace ldwhy {

constexpr uint32_t kernel_version(uint32_t major, uint32_t minor, uint32_t patch) {
  return major << 16 | (minor & 0xff) << 8 | (patch & 0xff);
}

// The notes that can stop a load.
struct ElfNotes {
  uint32_t oldest_kernel = 0;
  bool for_another_system = false;  // The ABI tag names an operating system that is not Linux.
  uint32_t x86_levels_needed = 0;   // Bit 0 is the baseline, bit 1 x86-64-v2, and so on.
  bool needs_indirect_extern_access = false;
};

// Like the loader, this stops without complaint at a malformed note.
ElfNotes read_notes(const ElfFile& elf);

}  // namespace ldwhy
