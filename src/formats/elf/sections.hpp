#pragma once

#include "formats/elf/relocations.hpp"
#include "formats/elf/symbols.hpp"

namespace ldwhy {

struct Section {
  uint32_t name_offset = 0;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
};

// The section headers. No loader reads them, so they serve as evidence and never decide a verdict.
class ElfSections {
 public:
  explicit ElfSections(const ElfFile& elf);

  const std::vector<Section>& all() const { return sections_; }
  const Section& at(uint64_t index, const char* field) const;
  std::string_view name(const Section& section) const;
  Bytes contents(const Section& section) const;
  // Empty in a stripped file.
  SymbolTable symbol_table() const;
  // `section` is of type SHT_REL or SHT_RELA.
  RelocationTable relocations(const Section& section) const;

 private:
  Bytes bytes_;
  bool wide_;
  uint32_t names_index_;
  std::vector<Section> sections_;
};

}  // namespace ldwhy
