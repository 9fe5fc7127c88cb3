#pragma once
#include "support/text.hpp"

namespace ldwhy {

struct ScriptInput {
  std::string name;  // A file, or -lNAME.
  bool as_needed = false;
  int group = 0;  // Inputs of one GROUP share a number above 0.
};

// Which symbols a version script or a dynamic list names.
class SymbolPatterns {
 public:
  void add(std::string pattern, bool is_cxx, bool is_literal);
  // 3 for the very name, 2 for a wildcard, 1 for a lone `*`, and 0 for no match. The higher match wins.
  int match(std::string_view symbol) const;
  void add_all(const SymbolPatterns& more);

 private:
  struct Pattern {
    std::string text;
    bool is_cxx;
    int strength;
  };
  std::vector<Pattern> patterns_;
};

struct VersionScript {
  SymbolPatterns global;
  SymbolPatterns local;

  bool hides(std::string_view symbol) const;
};

// What a linker script means for the choice of inputs and symbols. Layout is passed over.
struct LinkerScript {
  std::vector<ScriptInput> inputs;
  Strings search_folders;
  Strings defined;  // By assignment or PROVIDE.
  Strings wanted;   // By EXTERN.
  Strings kept_sections;
  std::string entry;
  std::string output_format;
  VersionScript versions;
};

// Both throw a FormatError that names the line.
LinkerScript parse_linker_script(std::string_view text);
// Also reads a dynamic list, whose names come out as global.
VersionScript parse_version_script(std::string_view text);

}  // namespace ldwhy
