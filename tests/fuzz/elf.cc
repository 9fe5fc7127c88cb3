#include <algorithm>

#include "formats/elf/sections.hpp"
#include "fuzz.hpp"
#include "loader/elf/lookup.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

void read_sections(const ElfFile& elf) {
  const ElfSections sections(elf);
  const SymbolTable symbols = sections.symbol_table();
  for (uint32_t index = 0; index < symbols.capacity(); ++index) touch(symbols.name_at(index));
  for (const Section& section : sections.all()) {
    touch(sections.name(section));
    touch(sections.contents(section).view());
    if (section.type == SHT_REL || section.type == SHT_RELA) {
      sections.relocations(section).for_each([&](const Relocation& entry) { symbols.at(entry.symbol); });
    }
  }
}

void read_exports(const DynamicInfo& dynamic) {
  dynamic.for_each_export([&](std::string_view name, uint32_t) {
    const auto found = dynamic.find_export(HashedName(name));
    require(!found || dynamic.symbols.name_at(*found) == name);
  });
}

// The shortcut to a verdict may leave out only references to what the file itself defines.
void read_references(const Image& image) {
  const DynamicInfo& dynamic = *image.dynamic;
  const auto& fallible = image.references(ReferenceFilter::ThatCanFail).list;
  for (const Reference& reference : image.references(ReferenceFilter::All).list) {
    if (std::ranges::find(fallible, reference.symbol, &Reference::symbol) != fallible.end()) continue;
    const Wanted wanted = wanted_by(dynamic, reference);
    for (const Libc libc : {Libc::Glibc, Libc::Musl}) {
      LoaderProfile profile;
      profile.libc = libc;
      find_definition(dynamic, wanted, profile);
    }
    require(dynamic.symbols.at(reference.symbol).is_defined());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Image image({text_of(data, size), nullptr}, {});
  if (!image.elf) return 0;
  image.is_program();
  image.elf->is_debug_file();
  image.elf->loaded_extent();
  machine_name(*image.header);
  attempt([&] { touch(image.elf->interpreter().value_or("")); });
  attempt([&] { read_sections(*image.elf); });
  if (!image.dynamic) return 0;
  count_packed_relocations(image.dynamic->relr, image.header->wide);
  image.for_each_export(
      [&](const Definition& symbol) { image.find_export(HashedName(symbol.name), symbol.version); });
  image.for_each_import([](const Import& symbol) { touch(symbol.name); });
  image.for_each_hidden_definition([](const Definition& symbol) { touch(symbol.name); });
  attempt([&] { read_exports(*image.dynamic); });
  if (image.architecture) attempt([&] { read_references(image); });
  return 0;
}
