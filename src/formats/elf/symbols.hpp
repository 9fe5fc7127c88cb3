#pragma once

#include "formats/binary.hpp"
#include "formats/elf/file.hpp"

namespace ldwhy {

struct Symbol {
  uint32_t name_offset = 0;
  uint8_t type = 0;
  uint8_t binding = 0;
  uint8_t visibility = 0;
  uint16_t section = 0;
  uint64_t value = 0;
  uint64_t size = 0;

  bool is_defined() const { return section != SHN_UNDEF; }
  bool is_hidden() const { return visibility == STV_HIDDEN || visibility == STV_INTERNAL; }
  bool is_exported() const { return is_defined() && binding != STB_LOCAL && !is_hidden(); }
  Definition as_definition(std::string_view name) const;
};

// A dynamic or static symbol table with its strings.
class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(Bytes records, Bytes strings, bool wide) : records_(records), strings_(strings), wide_(wide) {}

  // For a table that was found through DT_SYMTAB, which has no size, this is only an upper bound.
  uint32_t capacity() const { return static_cast<uint32_t>(records_.size() / stride()); }

  [[gnu::always_inline]] Symbol at(uint32_t index) const {
    const Elf64_Sym raw = wide_ && records_.is_in_native_order()
                              ? records_.record<Elf64_Sym>(index * sizeof(Elf64_Sym), "a symbol index")
                              : converted(index);
    return {.name_offset = raw.st_name,
            .type = static_cast<uint8_t>(ELF64_ST_TYPE(raw.st_info)),
            .binding = static_cast<uint8_t>(ELF64_ST_BIND(raw.st_info)),
            .visibility = static_cast<uint8_t>(ELF64_ST_VISIBILITY(raw.st_other)),
            .section = raw.st_shndx,
            .value = raw.st_value,
            .size = raw.st_size};
  }

  std::string_view name(const Symbol& symbol) const {
    return strings_.c_string(symbol.name_offset, "st_name");
  }
  std::string_view name_at(uint32_t index) const { return name(at(index)); }
  bool is_named(const Symbol& symbol, std::string_view name) const {
    return strings_.c_string_equals(symbol.name_offset, name);
  }
  [[gnu::always_inline]] void prefetch(uint32_t index) const { records_.prefetch(index * stride()); }
  [[gnu::always_inline]] void prefetch_name(uint32_t index) const {
    if (!records_.holds(index * stride(), 4)) return;
    const uint64_t offset = records_.u32(index * stride(), "st_name");
    strings_.prefetch(offset);
    strings_.prefetch(offset + 64);
  }
  // Among the first `count` symbols.
  void for_each_definition(uint32_t count, const DefinitionVisitor& visit) const;

  const Bytes& strings() const { return strings_; }

 private:
  uint64_t stride() const { return wide_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym); }
  Elf64_Sym converted(uint32_t index) const;

  Bytes records_;
  Bytes strings_;
  bool wide_ = true;
};

// Names may share their ends, so a small table can hold a quadratic amount of text. A pass over all of them
// counts it with this, which throws FormatError far above what any linker writes.
class NameBudget {
 public:
  explicit NameBudget(const SymbolTable& symbols) : left_(kTimesTheTable * symbols.strings().size()) {}

  std::string_view spend(std::string_view name) {
    if (name.size() > left_) exhausted();
    left_ -= name.size();
    return name;
  }

 private:
  static constexpr uint64_t kTimesTheTable = 256;
  [[noreturn]] static void exhausted();

  uint64_t left_;
};

}  // namespace ldwhy
