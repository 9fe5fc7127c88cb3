#pragma once

#include <elf.h>

#include <optional>
#include <string_view>
#include <vector>

#include "formats/signatures.hpp"
#include "support/bytes.hpp"

namespace ldwhy {

// Records are widened to one native type as they are read, so that no caller depends on class or order.
struct ElfHeader {
  bool wide = true;
  std::endian order = std::endian::little;
  uint16_t type = 0;
  uint16_t machine = 0;
  uint32_t version = 0;
  uint32_t flags = 0;
  uint64_t entry = 0;
  uint64_t segment_table = 0;
  uint16_t segment_entry_size = 0;
  uint16_t segment_count = 0;
  uint64_t section_table = 0;
  uint16_t section_count = 0;
  uint16_t section_names = 0;

  uint64_t word_size() const { return wide ? 8 : 4; }
  uint64_t size() const { return wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr); }
  uint64_t expected_segment_entry_size() const { return wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr); }
};

ElfHeader read_elf_header(std::string_view bytes);

struct Segment {
  uint32_t type = 0;
  uint32_t flags = 0;
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  uint64_t alignment = 0;
};

// An ELF file as the loader sees it: through its header and program headers.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  const ElfHeader& header() const { return header_; }
  const Bytes& bytes() const { return bytes_; }
  const std::vector<Segment>& segments() const { return segments_; }

  // The last one, which is the one that the loader keeps.
  const Segment* find_segment(uint32_t type) const;
  // From a virtual address to the end of what the file holds of its segment.
  Bytes at_address(uint64_t address, const char* field) const;
  // What the file holds of a segment.
  Bytes contents(const Segment& segment) const;
  // The size that the PT_LOAD segments require of the file.
  uint64_t loaded_extent() const;
  std::optional<std::string_view> interpreter() const;
  // What `objcopy --only-keep-debug` leaves: program headers whose code is not in the file.
  bool is_debug_file() const;

 private:
  ElfHeader header_;
  Bytes bytes_;
  std::vector<Segment> segments_;
};

}  // namespace ldwhy
