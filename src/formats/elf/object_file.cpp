#include "formats/elf/object_file.hpp"

#include "formats/elf/lto_symbols.hpp"

namespace ldwhy {

bool has_bitcode_magic(std::string_view bytes) { return bytes.starts_with("BC\xC0\xDE"); }

ObjectFile::ObjectFile(std::string_view bytes) {
  std::optional<std::vector<LinkSymbol>> lto_symbols;
  if (has_bitcode_magic(bytes)) {
    lto_symbols = read_bitcode_symbols(bytes);
  } else {
    const ElfFile elf(bytes);
    header = elf.header();
    if (header->type != ET_REL) throw FormatError("e_type", "is not that of an object file");
    sections.emplace(elf);
    read_machine_code();
    if (!has(symbols, "__gnu_lto_slim", &LinkSymbol::name)) return;
    lto_symbols = read_gcc_lto_symbols(*sections);
    sections.reset();
    groups.clear();
  }
  code = lto_symbols ? Code::Lto : Code::UnreadableLto;
  symbols = std::move(lto_symbols).value_or(std::vector<LinkSymbol>());
}

void ObjectFile::read_machine_code() {
  table = sections->symbol_table();
  for (const Section& section : sections->all()) {
    if (section.type == SHT_SYMTAB) first_global = std::min(section.info, table.capacity());
    if (section.type == SHT_SYMTAB_SHNDX) wide_section_numbers_ = sections->contents(section);
  }
  for (const Section& section : sections->all()) {
    if (section.type != SHT_GROUP) continue;
    const Bytes words = sections->contents(section);
    if (!(words.u32(0, "a section group") & GRP_COMDAT)) continue;
    ComdatGroup& group = groups.emplace_back(ComdatGroup{name_of(section.info), {}});
    for (uint64_t offset = 4; offset < words.size(); offset += 4) {
      group.sections.push_back(words.u32(offset, "a section group"));
      sections->at(group.sections.back(), "a section group");
    }
  }
  symbols.reserve(table.capacity() - first_global);
  for (uint32_t index = first_global; index < table.capacity(); ++index) {
    const Symbol symbol = table.at(index);
    const std::string_view name = table.name(symbol);
    const bool is_large_common = header->machine == EM_X86_64 && symbol.section == SHN_LORESERVE + 2;
    const bool is_common = symbol.section == SHN_COMMON || is_large_common;
    symbols.push_back({.name = name.substr(0, name.find("@@")),
                       .kind = is_common             ? LinkSymbol::Kind::Common
                               : symbol.is_defined() ? LinkSymbol::Kind::Defined
                                                     : LinkSymbol::Kind::Undefined,
                       .weak = symbol.binding != STB_GLOBAL,
                       .type = symbol.type,
                       .visibility = symbol.visibility,
                       .section = section_of(index)});
  }
}

uint32_t ObjectFile::section_of(uint32_t index) const {
  const uint16_t narrow = table.at(index).section;
  if (narrow == SHN_ABS) return LinkSymbol::kAbsolute;
  if (narrow >= SHN_LORESERVE && narrow != SHN_XINDEX) return 0;
  const uint32_t section =
      narrow == SHN_XINDEX ? wide_section_numbers_.u32(uint64_t{index} * 4, "st_shndx") : narrow;
  sections->at(section, "st_shndx");
  return section;
}

std::string_view ObjectFile::name_of(uint32_t index) const {
  const Symbol symbol = table.at(index);
  return symbol.type == STT_SECTION ? sections->name(sections->at(section_of(index), "st_shndx"))
                                    : table.name(symbol);
}

}  // namespace ldwhy
