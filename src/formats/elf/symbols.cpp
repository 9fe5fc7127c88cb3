#include "formats/elf/symbols.hpp"

#include "support/format.hpp"

namespace ldwhy {

Definition Symbol::as_definition(std::string_view name) const {
  return {.name = name,
          .is_weak = binding != STB_GLOBAL && binding != STB_LOCAL,
          .is_local = binding == STB_LOCAL,
          .is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
          .is_absolute = section == SHN_ABS,
          .size = size};
}

void SymbolTable::for_each_definition(uint32_t count, const DefinitionVisitor& visit) const {
  for (uint32_t index = 1; index < count; ++index) {
    const Symbol symbol = at(index);
    if (symbol.is_defined() && symbol.type != STT_FILE && symbol.type != STT_SECTION)
      visit(symbol.as_definition(name(symbol)));
  }
}

Elf64_Sym SymbolTable::converted(uint32_t index) const {
  const Bytes record = records_.slice(index * stride(), stride(), "a symbol index");
  const uint64_t details = wide_ ? 4 : 12;
  return {.st_name = record.u32(0, "st_name"),
          .st_info = record.u8(details, "st_info"),
          .st_other = record.u8(details + 1, "st_other"),
          .st_shndx = record.u16(details + 2, "st_shndx"),
          .st_value = record.word(wide_ ? 8 : 4, wide_, "st_value"),
          .st_size = record.word(wide_ ? 16 : 8, wide_, "st_size")};
}

void NameBudget::exhausted() {
  throw FormatError("st_name",
                    format("gives names that add up to over {} times their table", kTimesTheTable));
}

}  // namespace ldwhy
