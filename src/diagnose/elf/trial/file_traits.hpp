#pragma once

#include "findings/fact.hpp"
#include "loader/elf/elf_system.hpp"

// What one file shows of the ways in which a change could break it.
namespace ldwhy {

// Setuid, setgid or with capabilities, so that some of its users run it in the loader's secure mode.
bool is_privileged(const TargetSystem& system, const std::string& program);

// Whether it runs code when it is loaded or unloaded, beyond what the compiler's start files add.
bool has_constructors(const Image& image);
bool is_part_of_glibc(const Image& image);

// Why no byte of the file may change or move. Empty if it can be edited.
Fact reason_not_to_edit(const TargetSystem& system, const std::string& path);

// Why a privileged program must not load this library: someone else could replace it. Empty if it may.
Fact reason_not_to_trust(const TargetSystem& system, const std::string& program, const std::string& library);

}  // namespace ldwhy
