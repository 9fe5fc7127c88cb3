#pragma once
#include "support/text.hpp"

namespace ldwhy::linking {

// Each way in which the linkers differ.
struct LinkerProfile {
  enum class Family : uint8_t { Bfd, Gold, Lld, Mold };
  enum class Archives : uint8_t {
    InOrder,     // An archive answers only what is wanted when it is reached.
    Remembered,  // It also answers what is wanted later.
    Ranked,      // Every input is read first, and the earliest definition wins.
  };
  // When the references of a shared library are checked.
  enum class LibraryCheck : uint8_t { WithDependencies, IfDependenciesAreInputs, Never };

  Family family = Family::Bfd;
  std::string name = "GNU ld";
  std::string version;
  Archives archives = Archives::InOrder;
  LibraryCheck library_check = LibraryCheck::WithDependencies;
  bool drops_libraries_at_once = true;   // An --as-needed library that nothing wants yet is forgotten.
  bool libraries_keep_libraries = true;  // A use by another library can keep an --as-needed one.
  bool needs_archive_index = true;
  bool skips_incompatible = true;
  bool allows_text_relocations = true;
  bool counts_live_uses_only = false;  // A use that --gc-sections removes does not keep a library.
  bool refuses_hidden_for_library = true;
  Strings default_folders{};  // A leading `=` stands for the sysroot.
};

// From what a linker prints for --version, or GNU ld for --verbose. Nothing for a linker that is not known.
std::optional<LinkerProfile> identify_linker(std::string_view banner);

}  // namespace ldwhy::linking
