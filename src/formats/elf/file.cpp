#include "formats/elf/file.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "formats/elf/limits.hpp"

namespace ldwhy {
namespace {

Segment read_segment(const Bytes& record, bool wide) {
  const auto word = [&](uint64_t index) {
    return record.word(index * (wide ? 8 : 4), wide, "program header");
  };
  return {.type = record.u32(0, "p_type"),
          .flags = record.u32(wide ? 4 : 24, "p_flags"),
          .offset = word(1),
          .address = word(2),
          .file_size = word(4),
          .memory_size = word(5),
          .alignment = word(wide ? 6 : 7)};
}

// patchelf lets a table run on into the next segment, which follows without a gap in memory and in the file.
Segment with_continuations(Segment whole, const std::vector<Segment>& segments) {
  for (const Segment& next : segments) {
    const uint64_t distance = next.address - whole.address;
    if (next.type != PT_LOAD || next.address <= whole.address || next.offset - whole.offset != distance)
      continue;
    if (distance > whole.file_size || whole.file_size != whole.memory_size) continue;
    whole.file_size = std::max(whole.file_size, distance + next.file_size);
    whole.memory_size = std::max(whole.memory_size, distance + next.memory_size);
  }
  return whole;
}

// Whole pages are mapped, so the file's bytes on both sides of a segment can be reached, and tools that
// edit files put tables there. Only where the segment goes on in memory is the rest of its page cleared.
Segment with_rest_of_pages(Segment segment) {
  constexpr uint64_t kSmallestPage = 4096;
  const uint64_t before = segment.address % kSmallestPage;
  if (segment.file_size == 0 || before != segment.offset % kSmallestPage) return segment;
  const bool is_cleared = segment.memory_size > segment.file_size;
  const uint64_t size = before + segment.file_size;
  segment.address -= before;
  segment.offset -= before;
  segment.file_size = std::max(segment.file_size, is_cleared ? size : round_up(size, kSmallestPage));
  return segment;
}

bool holds_address(const Segment& segment, uint64_t address) {
  return segment.type == PT_LOAD && address >= segment.address &&
         address - segment.address < segment.file_size;
}

}  // namespace

ElfHeader read_elf_header(std::string_view bytes) {
  if (!has_elf_magic(bytes)) throw FormatError("e_ident", "does not start with the ELF magic number");
  const uint8_t elf_class = Bytes(bytes).u8(EI_CLASS, "EI_CLASS");
  const uint8_t encoding = Bytes(bytes).u8(EI_DATA, "EI_DATA");
  if (elf_class != ELFCLASS32 && elf_class != ELFCLASS64) throw FormatError("EI_CLASS", "is neither 1 nor 2");
  if (encoding != ELFDATA2LSB && encoding != ELFDATA2MSB) throw FormatError("EI_DATA", "is neither 1 nor 2");

  ElfHeader header;
  header.wide = elf_class == ELFCLASS64;
  header.order = encoding == ELFDATA2MSB ? std::endian::big : std::endian::little;
  if (bytes.size() < header.size()) throw FormatError("the ELF header", "is cut short");
  const Bytes data(bytes, header.order);
  const uint64_t word = header.word_size();
  const uint64_t tail = 24 + 3 * word;
  header.type = data.u16(16, "e_type");
  header.machine = data.u16(18, "e_machine");
  header.version = data.u32(20, "e_version");
  header.entry = data.word(24, header.wide, "e_entry");
  header.segment_table = data.word(24 + word, header.wide, "e_phoff");
  header.section_table = data.word(24 + 2 * word, header.wide, "e_shoff");
  header.flags = data.u32(tail, "e_flags");
  header.segment_entry_size = data.u16(tail + 6, "e_phentsize");
  header.segment_count = data.u16(tail + 8, "e_phnum");
  header.section_count = data.u16(tail + 12, "e_shnum");
  header.section_names = data.u16(tail + 14, "e_shstrndx");
  return header;
}

ElfFile::ElfFile(std::string_view bytes) : header_(read_elf_header(bytes)), bytes_(bytes, header_.order) {
  if (header_.segment_count == 0) return;
  const uint64_t stride = header_.expected_segment_entry_size();
  if (header_.segment_entry_size != stride) {
    throw FormatError("e_phentsize", format("is {} instead of {}", header_.segment_entry_size, stride));
  }
  const Bytes table =
      bytes_.array(header_.segment_table, header_.segment_count, stride, "e_phoff or e_phnum");
  if (header_.segment_count > kMostSegments) throw past_limit("e_phnum", kMostSegments, "segments");
  segments_.reserve(header_.segment_count);
  for (uint64_t offset = 0; offset < table.size(); offset += stride) {
    segments_.push_back(read_segment(table.slice(offset, stride, "e_phnum"), header_.wide));
  }
}

const Segment* ElfFile::find_segment(uint32_t type) const {
  for (const Segment& segment : std::views::reverse(segments_)) {
    if (segment.type == type) return &segment;
  }
  return nullptr;
}

Bytes ElfFile::contents(const Segment& segment) const {
  const uint64_t start = std::min(segment.offset, bytes_.size());
  return bytes_.slice(start, std::min(segment.file_size, bytes_.size() - start), "p_offset");
}

Bytes ElfFile::at_address(uint64_t address, const char* field) const {
  for (const Segment& segment : std::views::reverse(segments_)) {
    if (!holds_address(segment, address)) continue;
    const Segment mapped = with_rest_of_pages(with_continuations(segment, segments_));
    return contents(mapped).from(address - mapped.address, field);
  }
  for (const Segment& segment : std::views::reverse(segments_)) {
    const Segment mapped = with_rest_of_pages(segment);
    if (holds_address(mapped, address)) return contents(mapped).from(address - mapped.address, field);
  }
  throw FormatError(field, format("points to {:#x}, outside every PT_LOAD segment", address));
}

uint64_t ElfFile::loaded_extent() const {
  uint64_t extent = 0;
  for (const Segment& segment : segments_) {
    if (segment.type != PT_LOAD || segment.file_size == 0) continue;
    const uint64_t room = std::numeric_limits<uint64_t>::max() - segment.offset;
    extent = std::max(extent, segment.offset + std::min(segment.file_size, room));
  }
  return extent;
}

std::optional<std::string_view> ElfFile::interpreter() const {
  // The kernel takes the first.
  const auto segment = std::ranges::find(segments_, uint32_t{PT_INTERP}, &Segment::type);
  if (segment == segments_.end()) return std::nullopt;
  return bytes_.slice(segment->offset, segment->file_size, "PT_INTERP").c_string(0, "PT_INTERP");
}

bool ElfFile::is_debug_file() const {
  if (const Segment* dynamic = find_segment(PT_DYNAMIC)) return dynamic->file_size == 0;
  return std::ranges::any_of(segments_, [&](const Segment& segment) {
    const uint64_t position = header_.entry - segment.address;
    return segment.type == PT_LOAD && position < segment.memory_size && position >= segment.file_size;
  });
}

}  // namespace ldwhy
