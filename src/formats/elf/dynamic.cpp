#include "formats/elf/dynamic.hpp"

#include <ranges>

#include "formats/elf/limits.hpp"

namespace ldwhy {
namespace {

// <elf.h> has these only from glibc 2.36.
constexpr uint64_t kRelrSizeTag = 35;
constexpr uint64_t kRelrTag = 36;

class DynamicEntries {
 public:
  struct Entry {
    uint64_t tag;
    uint64_t value;
  };

  explicit DynamicEntries(const ElfFile& elf) : elf_(elf) {
    const Bytes table = elf.at_address(elf.find_segment(PT_DYNAMIC)->address, "PT_DYNAMIC");
    const bool wide = elf.header().wide;
    const uint64_t word = elf.header().word_size();
    entries_.reserve(48);
    for (uint64_t offset = 0; const uint64_t tag = table.word(offset, wide, "PT_DYNAMIC");
         offset += 2 * word) {
      if (entries_.size() == kMostDynamicEntries)
        throw past_limit("PT_DYNAMIC", kMostDynamicEntries, "entries");
      entries_.push_back({tag, table.word(offset + word, wide, "PT_DYNAMIC")});
    }
  }

  const std::vector<Entry>& all() const { return entries_; }

  // Of a tag that is repeated, the loader keeps the last.
  std::optional<uint64_t> value(uint64_t tag) const {
    for (const Entry& entry : std::views::reverse(entries_)) {
      if (entry.tag == tag) return entry.value;
    }
    return std::nullopt;
  }

  Bytes table(uint64_t tag, const char* field) const {
    const auto address = value(tag);
    return address ? elf_.at_address(*address, field) : Bytes();
  }

  Bytes sized_table(uint64_t tag, const char* field, uint64_t size_tag, const char* size_field) const {
    const uint64_t size = value(size_tag).value_or(0);
    return size == 0 || !value(tag) ? Bytes() : table(tag, field).slice(0, size, size_field);
  }

 private:
  const ElfFile& elf_;
  std::vector<Entry> entries_;
};

void read_names(const DynamicEntries& entries, const Bytes& strings, DynamicInfo& info) {
  for (const auto& [tag, value] : entries.all()) {
    switch (tag) {
      case DT_NEEDED: info.dependencies.push_back({read_name(strings, value, "DT_NEEDED")}); break;
      case DT_FILTER:
        info.dependencies.push_back({read_name(strings, value, "DT_FILTER"), ElfDependency::Kind::Filter});
        break;
      case DT_AUXILIARY:
        info.dependencies.push_back(
            {read_name(strings, value, "DT_AUXILIARY"), ElfDependency::Kind::Auxiliary});
        break;
      case DT_SONAME: info.soname = read_name(strings, value, "DT_SONAME"); break;
      default: break;
    }
  }
  if (const auto runpath = entries.value(DT_RUNPATH)) {
    info.runpath = read_name(strings, *runpath, "DT_RUNPATH", kLongestRunPath);
  } else if (const auto rpath = entries.value(DT_RPATH)) {
    info.rpath = read_name(strings, *rpath, "DT_RPATH", kLongestRunPath);
  }
}

void read_flags(const DynamicEntries& entries, DynamicInfo& info) {
  const uint64_t flags = entries.value(DT_FLAGS).value_or(0);
  info.flags_1 = entries.value(DT_FLAGS_1).value_or(0);
  info.binds_now = entries.value(DT_BIND_NOW) || (flags & DF_BIND_NOW) || (info.flags_1 & DF_1_NOW);
  info.symbolic = entries.value(DT_SYMBOLIC) || (flags & DF_SYMBOLIC);
  info.has_debug_entry = entries.value(DT_DEBUG).has_value();
  info.init_function = entries.value(DT_INIT);
  info.fini_function = entries.value(DT_FINI);
  info.longest_function_array =
      std::max(entries.value(DT_INIT_ARRAYSZ), entries.value(DT_FINI_ARRAYSZ)).value_or(0);
}

void read_relocations(const DynamicEntries& entries, bool wide, DynamicInfo& info) {
  const Bytes plt = entries.sized_table(DT_JMPREL, "DT_JMPREL", DT_PLTRELSZ, "DT_PLTRELSZ");
  // Some linkers count the PLT's relocations as the tail of the main table too.
  const auto without_plt = [&](const Bytes& table) {
    const bool overlaps = table.size() >= plt.size() && table.view().end() == plt.view().end();
    return overlaps ? table.slice(0, table.size() - plt.size(), "DT_PLTRELSZ") : table;
  };
  const Bytes rel = without_plt(entries.sized_table(DT_REL, "DT_REL", DT_RELSZ, "DT_RELSZ"));
  const Bytes rela = without_plt(entries.sized_table(DT_RELA, "DT_RELA", DT_RELASZ, "DT_RELASZ"));
  info.rel = RelocationTable(rel, wide, false).without_first(entries.value(DT_RELCOUNT).value_or(0));
  info.rela = RelocationTable(rela, wide, true).without_first(entries.value(DT_RELACOUNT).value_or(0));
  info.plt = RelocationTable(plt, wide, entries.value(DT_PLTREL) == DT_RELA);
  info.relr = entries.sized_table(kRelrTag, "DT_RELR", kRelrSizeTag, "DT_RELRSZ");
}

}  // namespace

bool DynamicInfo::needs(std::string_view name) const { return has(dependencies, name, &ElfDependency::name); }

std::optional<uint32_t> DynamicInfo::find_export(const HashedName& name) const {
  std::optional<uint32_t> found;
  hash_table.for_each_candidate(name, [&](uint32_t index) {
    const Symbol symbol = symbols.at(index);
    if (!symbol.is_exported() || !symbols.is_named(symbol, name.text)) return false;
    found = index;
    return versions.is_default(index);  // Keep looking for the default version.
  });
  return found;
}

Definition DynamicInfo::definition_at(uint32_t index, std::string_view name) const {
  Definition definition = symbols.at(index).as_definition(name);
  if (const Version* version = versions.of_symbol(index)) definition.version = version->name;
  definition.is_default_version = versions.is_default(index);
  return definition;
}

DynamicInfo read_dynamic(const ElfFile& elf) {
  const DynamicEntries entries(elf);
  const ElfHeader& header = elf.header();
  // The loader never reads DT_STRSZ, so a wrong one must not matter here either.
  const Bytes strings = entries.table(DT_STRTAB, "DT_STRTAB");
  if (strings.empty()) throw FormatError("DT_STRTAB", "is missing");

  DynamicInfo info;
  read_names(entries, strings, info);
  read_flags(entries, info);
  info.prefers_static_tls =
      header.machine == EM_PPC64 && (entries.value(DT_PPC64_OPT).value_or(0) & PPC64_OPT_TLS);
  read_relocations(entries, header.wide, info);
  info.symbols = SymbolTable(entries.table(DT_SYMTAB, "DT_SYMTAB"), strings, header.wide);
  info.stated_string_size = entries.value(DT_STRSZ).value_or(0);
  info.versions = SymbolVersions(entries.table(DT_VERSYM, "DT_VERSYM"), entries.table(DT_VERDEF, "DT_VERDEF"),
                                 entries.table(DT_VERNEED, "DT_VERNEED"), strings);
  if (entries.value(DT_GNU_HASH)) {
    info.hash_table = HashTable::gnu(header, entries.table(DT_GNU_HASH, "DT_GNU_HASH"));
  } else if (entries.value(DT_HASH)) {
    info.hash_table = HashTable::sysv(header, entries.table(DT_HASH, "DT_HASH"));
  }
  return info;
}

}  // namespace ldwhy
