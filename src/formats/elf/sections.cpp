#include "formats/elf/sections.hpp"

namespace ldwhy {
namespace {

Section read_section(const Bytes& record, bool wide) {
  const uint64_t word = wide ? 8 : 4;
  return {.name_offset = record.u32(0, "sh_name"),
          .type = record.u32(4, "sh_type"),
          .flags = record.word(8, wide, "sh_flags"),
          .offset = record.word(8 + 2 * word, wide, "sh_offset"),
          .size = record.word(8 + 3 * word, wide, "sh_size"),
          .link = record.u32(8 + 4 * word, "sh_link"),
          .info = record.u32(12 + 4 * word, "sh_info")};
}

}  // namespace

ElfSections::ElfSections(const ElfFile& elf)
    : bytes_(elf.bytes()), wide_(elf.header().wide), names_index_(elf.header().section_names) {
  const ElfHeader& header = elf.header();
  if (header.section_table == 0) return;
  const uint64_t stride = wide_ ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  // Values too large for the ELF header are kept in section 0.
  const Section first = read_section(bytes_.slice(header.section_table, stride, "e_shoff"), wide_);
  if (names_index_ == SHN_XINDEX) names_index_ = first.link;
  const uint64_t count = header.section_count ? header.section_count : first.size;
  const Bytes table = bytes_.array(header.section_table, count, stride, "e_shnum");
  sections_.reserve(count);
  for (uint64_t offset = 0; offset < table.size(); offset += stride) {
    sections_.push_back(read_section(table.slice(offset, stride, "e_shnum"), wide_));
  }
}

const Section& ElfSections::at(uint64_t index, const char* field) const {
  if (index >= sections_.size()) throw FormatError(field, "names a section that does not exist");
  return sections_[index];
}

std::string_view ElfSections::name(const Section& section) const {
  return contents(at(names_index_, "e_shstrndx")).c_string(section.name_offset, "sh_name");
}

Bytes ElfSections::contents(const Section& section) const {
  if (section.type == SHT_NOBITS) return {};
  return bytes_.slice(section.offset, section.size, "sh_offset or sh_size");
}

SymbolTable ElfSections::symbol_table() const {
  for (const Section& section : sections_) {
    if (section.type == SHT_SYMTAB) return {contents(section), contents(at(section.link, "sh_link")), wide_};
  }
  return {};
}

RelocationTable ElfSections::relocations(const Section& section) const {
  return {contents(section), wide_, section.type == SHT_RELA};
}

}  // namespace ldwhy
