#pragma once

#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// Expands $ORIGIN, $LIB and $PLATFORM as glibc does. Absent if the entry is to be dropped.
std::optional<std::string> expand_tokens(std::string_view text, const LoadedObject& owner,
                                         const ElfProcess& process);
bool has_token(std::string_view text);

std::vector<PathEntry> parse_run_path(const LoadedObject& owner, const ElfProcess& process);
std::vector<PathEntry> parse_library_path(const ElfProcess& process);

// Opens a file and vets it, as far as that does not depend on what is loaded.
Attempt try_file(const ElfProcess& process, std::string path, const SearchStep& step);

}  // namespace ldwhy
