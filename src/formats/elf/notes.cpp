#include "formats/elf/notes.hpp"

namespace ldwhy {
namespace {

constexpr uint32_t kX86LevelsNeededProperty = 0xc0008002;
constexpr uint32_t kFeaturesNeededProperty = 0xb0008000;
constexpr std::string_view kGnuOwner("GNU\0", 4);
constexpr const char* kField = "PT_NOTE";

void read_properties(const Bytes& list, const ElfHeader& header, ElfNotes& notes) {
  const bool x86 = header.machine == EM_X86_64 || header.machine == EM_386;
  for (uint64_t offset = 0; list.holds(offset, 12);) {
    const uint32_t type = list.u32(offset, kField);
    const uint32_t value = list.u32(offset + 8, kField);
    if (type == kX86LevelsNeededProperty && x86) notes.x86_levels_needed = value;
    if (type == kFeaturesNeededProperty) notes.needs_indirect_extern_access = value & 1;
    offset += 8 + round_up(list.u32(offset + 4, kField), header.word_size());
  }
}

void read_segment(const Bytes& segment, uint64_t alignment, const ElfHeader& header, ElfNotes& notes) {
  for (uint64_t offset = 0; segment.holds(offset, 12);) {
    const uint32_t owner_size = segment.u32(offset, kField);
    const uint32_t body_size = segment.u32(offset + 4, kField);
    const uint32_t type = segment.u32(offset + 8, kField);
    const uint64_t body_offset = round_up(offset + 12 + owner_size, alignment);
    if (!segment.holds(body_offset, body_size)) return;
    const Bytes body = segment.slice(body_offset, body_size, kField);
    if (segment.slice(offset + 12, owner_size, kField).view() == kGnuOwner) {
      if (type == NT_GNU_ABI_TAG && body_size == 16) {
        notes.for_another_system = body.u32(0, kField) != ELF_NOTE_OS_LINUX;
        notes.oldest_kernel = kernel_version(body.u32(4, kField), body.u32(8, kField), body.u32(12, kField));
      } else if (type == NT_GNU_PROPERTY_TYPE_0 && alignment == header.word_size()) {
        read_properties(body, header, notes);
      }
    }
    offset = round_up(body_offset + body_size, alignment);
  }
}

}  // namespace

ElfNotes read_notes(const ElfFile& elf) {
  ElfNotes notes;
  for (const Segment& segment : elf.segments()) {
    if (segment.type == PT_NOTE) {
      read_segment(elf.contents(segment), segment.alignment == 8 ? 8 : 4, elf.header(), notes);
    }
  }
  return notes;
}

}  // namespace ldwhy
