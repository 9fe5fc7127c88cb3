#pragma once

#include "inventory/archives.hpp"
#include "loader/elf/image.hpp"

namespace ldwhy {

// Looks for the code of an object file in a library.
// The names among `symbols` that an object file refers to and does not define.
std::vector<std::string_view> references_among(const ElfFile& object, const NameSet& symbols);

// Works on a stripped library with hidden symbols too. Throws FormatError if either file is damaged.
EmbeddingSigns find_embedding(const ElfFile& object, const Image& library, const NameSet& symbols);

}  // namespace ldwhy
