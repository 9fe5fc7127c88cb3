#pragma once

#include <unordered_set>

#include "loader/image.hpp"

namespace ldwhy {

// The signs that an object file went into a library.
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

// The names among `symbols` that an object file refers to and does not define.
std::vector<std::string_view> references_among(const ElfFile& object,
                                               const std::unordered_set<std::string_view>& symbols);

// Works on a stripped library with hidden symbols too. Throws FormatError if either file is damaged.
EmbeddingSigns find_embedding(const ElfFile& object, const Image& library,
                              const std::unordered_set<std::string_view>& symbols);

}  // namespace ldwhy
