#pragma once

#include "inventory/inventory.hpp"

// Questions about static libraries and object files. One that is damaged or foreign is passed over.
namespace ldwhy {

// That an object file went into a library.
struct EmbeddingSigns {
  size_t code_bytes = 0;         // Of its functions that use the symbols, found in the library's code.
  bool calls_confirmed = false;  // And there the calls lead to those very symbols.
  size_t names = 0;              // Its global names that the library defines too.
  bool sizes_agree = false;
  size_t literals = 0;  // Its string literals in the library, if nearly all are there.

  bool is_proof() const { return calls_confirmed || code_bytes >= 48 || (names >= 2 && sizes_agree); }
  bool is_any() const { return is_proof() || code_bytes >= 16 || sizes_agree || names >= 2 || literals >= 2; }
  auto strength() const { return std::tuple(is_proof(), code_bytes, names, literals); }
};

struct EmbeddedMember {
  std::string archive;
  std::string member;
  std::vector<std::string_view> symbols;
  EmbeddingSigns signs;
};

// The members of `archives` that are inside `library` and brought in its references to `symbols`.
// It goes through them in order until every symbol is accounted for, or kMostArchiveBytes have been read.
inline constexpr uint64_t kMostArchiveBytes = uint64_t{2} << 30;
std::vector<EmbeddedMember> trace_references(const FileTree& files, const Strings& archives,
                                             const Binary& library, const NameSet& symbols);

}  // namespace ldwhy
