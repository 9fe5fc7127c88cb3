#pragma once

#include <map>

#include "support/text.hpp"

namespace ldwhy::linking {

// The position of a word in the user's command. What the compiler driver adds has none.
using Origin = std::optional<size_t>;

struct Argument {
  std::string text;
  Origin origin{};
};

// The options that apply to the inputs after them.
struct InputMode {
  bool as_needed = false;
  bool whole_archive = false;
  bool static_only = false;
  bool copies_needed = false;
  bool lazy = false;  // Between --start-lib and --end-lib.
  bool raw = false;   // After --format=binary.
  int group = 0;      // The inputs of one group share a number above 0.
};

struct NamedInput {
  enum class Kind : uint8_t { Path, Library, Script, SymbolsOnly };

  Kind kind = Kind::Path;
  std::string name;  // For a library, what follows -l.
  InputMode mode{};
  Origin origin{};

  std::string spelling() const { return kind == Kind::Library ? "-l" + name : name; }
};

enum class OutputKind : uint8_t { Program, PieProgram, Shared, Relocatable };

// The arguments of the linker itself, as far as they decide which inputs and symbols it takes.
struct LinkLine {
  std::string output = "a.out";
  OutputKind kind = OutputKind::Program;
  std::vector<NamedInput> inputs;
  std::map<size_t, InputMode> mode_after;  // By origin.

  std::string emulation;
  std::string sysroot;
  Strings search_folders;
  bool uses_default_folders = true;
  std::vector<Argument> run_paths;
  Strings link_run_paths;

  std::string entry;
  Strings wanted;
  Strings required;
  Strings defined;
  Strings wrapped;
  Strings ignored;

  Strings version_scripts;
  Strings dynamic_lists;
  Strings exported;
  Strings unexported_archives;
  bool exports_all = false;
  bool symbolic = false;
  bool symbolic_functions = false;

  Strings plugins;
  bool ends_in_open_option = false;  // The command's last option takes a word of the driver's for its value.
  bool has_fatal_warnings = false;
  bool forbids_undefined = false;
  bool collects_garbage = false;
  bool allows_duplicates = false;
  bool only_warns_of_undefined = false;
  std::optional<bool> allows_undefined_in_libraries;
  std::optional<bool> allows_text_relocations;

  bool is_shared() const { return kind == OutputKind::Shared; }
  bool is_position_independent() const { return is_shared() || kind == OutputKind::PieProgram; }
};

// Response files must have been expanded. Throws UsageError for what every linker would refuse.
LinkLine parse_link_line(const std::vector<Argument>& arguments);

}  // namespace ldwhy::linking
