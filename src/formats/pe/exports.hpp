#pragma once

#include "formats/binary.hpp"
#include "formats/pe/file.hpp"

namespace ldwhy {

// The export table, read as it is asked. Everything throws FormatError.
class PeExports {
 public:
  explicit PeExports(const PeFile& file);

  // By a name, or by an ordinal such as "#12".
  std::optional<Definition> find(std::string_view name) const;
  // Those that have names.
  void for_each(const DefinitionVisitor& visit) const;

 private:
  std::string_view name_of(uint64_t position) const;
  std::optional<Definition> definition(std::string_view name, uint64_t slot) const;

  const PeFile& file_;
  PeFile::Span span_;
  uint32_t first_ordinal_ = 0;
  Bytes addresses_;
  Bytes names_;
  Bytes slots_;  // In step with the names.
};

// Where a forwarded export leads: "ntdll.RtlFreeHeap" names ntdll.dll.
struct Forward {
  explicit Forward(std::string_view text);
  std::string_view library;
  std::string_view symbol;
};

}  // namespace ldwhy
