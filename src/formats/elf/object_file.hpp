#pragma once

#include "formats/elf/sections.hpp"

namespace ldwhy {

// A global symbol as a linker sees it, whatever kind of file it is from.
struct LinkSymbol {
  enum class Kind : uint8_t { Undefined, Defined, Common };
  static constexpr uint32_t kAbsolute = UINT32_MAX;

  std::string_view name;  // NAME@VERSION where it asks for a version, or defines one that is not the default.
  Kind kind = Kind::Undefined;
  bool weak = false;
  uint8_t type = STT_NOTYPE;
  uint8_t visibility = STV_DEFAULT;
  uint32_t section = 0;

  bool is_defined() const { return kind != Kind::Undefined; }
  bool is_hidden() const { return visibility == STV_HIDDEN || visibility == STV_INTERNAL; }
  bool is_function() const { return type == STT_FUNC || type == STT_GNU_IFUNC; }
};

// Sections that a link keeps only one copy of.
struct ComdatGroup {
  std::string_view signature;
  std::vector<uint32_t> sections;
};

bool has_bitcode_magic(std::string_view bytes);

// A relocatable ELF file or LLVM bitcode. The views point into the file.
class ObjectFile {
 public:
  enum class Code : uint8_t {
    Machine,
    Lto,            // Its symbols are known, but its code is yet to be generated.
    UnreadableLto,  // Not even its symbols are.
  };

  // Throws FormatError.
  explicit ObjectFile(std::string_view bytes);

  Code code = Code::Machine;
  std::optional<ElfHeader> header;  // Absent for bitcode.
  std::vector<LinkSymbol> symbols;

  // The rest is for machine code only. symbols[i] is entry first_global + i of `table`.
  std::optional<ElfSections> sections;
  SymbolTable table;
  uint32_t first_global = 0;
  std::vector<ComdatGroup> groups;

  // The section that defines an entry of `table`: 0 for none, or kAbsolute.
  uint32_t section_of(uint32_t index) const;
  // A section's symbol goes by the section's name.
  std::string_view name_of(uint32_t index) const;

 private:
  void read_machine_code();

  Bytes wide_section_numbers_;
};

}  // namespace ldwhy
