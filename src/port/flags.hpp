#pragma once

#include "port/compilations.hpp"
#include "port/machine.hpp"

namespace ldwhy::port {

enum class Language : uint8_t { C, Cxx, Assembly, PreprocessedAssembly, Other };

// A compile command in terms that clang accepts for any machine.
struct Flags {
  Language language = Language::Other;
  Strings common{};
  Strings host_only{};
  Strings x86{};     // Those that the target's compiler would refuse.
  Strings native{};  // Those that only a compiler on the target itself takes.
};

// Keeps only what changes how the source is read, so that no flag of GCC's can trouble clang.
Flags translate_flags(const Compilation& compilation, const Machine& machine);

}  // namespace ldwhy::port
