#pragma once

#include "loader/elf/elf_system.hpp"

namespace ldwhy {

Rejection rejection_for_errno(int error);
// The checks of the header, which come before the file is compared with those already loaded.
Rejection vet_header(const Image& file, const Runtime& runtime);
// The checks of mapping a library.
Rejection vet_mapping(const Image& file, const Runtime& runtime);
// What the kernel requires of a program.
Rejection vet_program(const Image& file, uint64_t page_size);

}  // namespace ldwhy
