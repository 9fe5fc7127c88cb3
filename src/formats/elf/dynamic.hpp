#pragma once

#include "formats/elf/hash.hpp"
#include "formats/elf/relocations.hpp"
#include "formats/elf/symbols.hpp"
#include "formats/elf/versions.hpp"

namespace ldwhy {

struct ElfDependency {
  enum class Kind : uint8_t { Needed, Filter, Auxiliary };
  std::string_view name;
  Kind kind = Kind::Needed;
};

// What PT_DYNAMIC leads to. The views point into the file.
struct DynamicInfo {
  std::string_view soname;
  std::vector<ElfDependency> dependencies;
  std::optional<std::string_view> rpath;  // Absent when there is a RUNPATH, which overrides it everywhere.
  std::optional<std::string_view> runpath;
  uint64_t flags_1 = 0;
  bool binds_now = false;
  bool symbolic = false;
  bool has_debug_entry = false;
  bool prefers_static_tls = false;  // ppc64's PPC64_OPT_TLS.

  std::optional<uint64_t> init_function;
  std::optional<uint64_t> fini_function;
  uint64_t longest_function_array = 0;  // The greater of DT_INIT_ARRAYSZ and DT_FINI_ARRAYSZ.

  SymbolTable symbols;
  uint64_t stated_string_size = 0;  // DT_STRSZ, which nothing may rely on.
  HashTable hash_table;
  SymbolVersions versions;

  // Without the leading relative ones that DT_RELACOUNT or DT_RELCOUNT announces.
  RelocationTable rel;
  RelocationTable rela;
  RelocationTable plt;
  Bytes relr;

  bool needs(std::string_view name) const;
  std::string_view run_path() const { return runpath.value_or(rpath.value_or("")); }
  // The index of an exported symbol of this name, of any version.
  std::optional<uint32_t> find_export(const HashedName& name) const;

  Definition definition_at(uint32_t index, std::string_view name) const;

  // Calls visit(name, index) for each exported symbol.
  template <class Visit>
  void for_each_export(const Visit& visit) const {
    NameBudget budget(symbols);
    for (uint32_t index = hash_table.first_hashed(), end = hash_table.symbol_end(); index < end; ++index) {
      const Symbol symbol = symbols.at(index);
      if (symbol.is_exported()) visit(budget.spend(symbols.name(symbol)), index);
    }
  }
};

// The file must have a PT_DYNAMIC segment.
DynamicInfo read_dynamic(const ElfFile& elf);

}  // namespace ldwhy
