#include "formats/pe/imports.hpp"

#include "formats/binary.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kDescriptorSize = 20, kDelayedDescriptorSize = 32;
constexpr size_t kMostLibraries = 4096;
// Entries can share their lists and names, so a small file could list any number.
constexpr size_t kMostBytes = 32 << 20;
constexpr size_t kCostOfEntry = 64;

}  // namespace

PeImports::PeImports(const PeFile& file) {
  read_plain(file);
  // The loader never reads these.
  unless_damaged([&] { read_delayed(file); });
}

void PeImports::read_plain(const PeFile& file) {
  const uint32_t address = file.table(PeFile::Table::Imports).address;
  if (address == 0) return;
  const Bytes table = file.at(address, "the import table");
  for (uint64_t at = 0; table.holds(at, kDescriptorSize); at += kDescriptorSize) {
    const uint32_t name = table.u32(at + 12, "Name");
    const uint32_t slots = table.u32(at + 16, "FirstThunk");
    if (name == 0 || slots == 0) return;
    if (at / kDescriptorSize == kMostLibraries) throw FormatError("the import table", "is too long");
    ImportedLibrary library{counted(file.name_at(name, "an imported library's name"))};
    // Binding writes addresses over the slots, so that only the other list keeps the names.
    const uint32_t names = table.u32(at, "OriginalFirstThunk");
    const bool has_lost_names = names == 0 && table.u32(at + 4, "TimeDateStamp") != 0;
    if (!has_lost_names) read_symbols(file, names ? names : slots, 0, library);
    // The loader passes over a library of which nothing is asked.
    if (has_lost_names || !library.symbols.empty()) libraries.push_back(std::move(library));
  }
}

void PeImports::read_delayed(const PeFile& file) {
  const uint32_t address = file.table(PeFile::Table::DelayedImports).address;
  if (address == 0) return;
  const Bytes table = file.at(address, "the delayed import table");
  for (uint64_t at = 0; libraries.size() < 2 * kMostLibraries; at += kDelayedDescriptorSize) {
    const uint32_t name = table.u32(at + 4, "DllNameRVA");
    if (name == 0) return;
    // Visual C++ 6 wrote whole addresses.
    const uint64_t base = table.u32(at, "Attributes") & 1 ? 0 : file.image_base;
    ImportedLibrary library{counted(file.name_at(name - base, "DllNameRVA")), true};
    read_symbols(file, table.u32(at + 16, "ImportNameTableRVA") - base, base, library);
    libraries.push_back(std::move(library));
  }
}

void PeImports::read_symbols(const PeFile& file, uint64_t table, uint64_t base, ImportedLibrary& library) {
  constexpr uint64_t kHintSize = 2;
  const Bytes entries = file.at(table, "an import lookup table");
  const uint64_t size = file.wide ? 8 : 4;
  for (uint64_t at = 0; entries.holds(at, size); at += size) {
    const uint64_t entry = entries.word(at, file.wide, "an import lookup entry");
    if (entry == 0) return;
    const bool is_ordinal = entry >> (size * 8 - 1);
    library.symbols.push_back(
        counted(is_ordinal ? std::string_view(ordinals_.emplace_back(format("#{}", entry & 0xffff)))
                           : file.name_at(entry - base + kHintSize, "an imported name")));
  }
}

std::string_view PeImports::counted(std::string_view name) {
  cost_ += kCostOfEntry + name.size();
  if (cost_ > kMostBytes) throw FormatError("the import table", "is too long");
  return name;
}

}  // namespace ldwhy
