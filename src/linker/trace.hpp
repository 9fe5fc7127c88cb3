#pragma once

#include <unordered_map>

#include "linker/input_files.hpp"
#include "linker/toolchain.hpp"

// What a linker would decide, and why. Nothing here is worded.
namespace ldwhy::linking {

// A file on the link line, once -l options are found and scripts unfolded.
struct Input {
  std::string path;
  const InputFile* file = nullptr;
  NamedInput named;
  std::string script{};      // The linker script that names it.
  bool is_indirect = false;  // Not on the line: a library there needs it.

  // What DT_NEEDED would hold for it.
  std::string needed_name() const;
};

struct SymbolState;

// An object file, archive member or shared library whose symbols entered the link.
struct Unit {
  const Input* input = nullptr;
  const ObjectFile* object = nullptr;  // Null for a shared library.
  const Member* member = nullptr;
  const Unit* pulled_by = nullptr;  // Whose reference took a member from its archive, or needed this library.
  std::string_view pulled_for{};
  bool is_needed = false;              // A shared library that gets a DT_NEEDED entry.
  std::vector<SymbolState*> states{};  // In step with object->symbols.
  std::vector<bool> dropped{};         // By section: a repeated COMDAT group, or garbage.

  bool drops(uint32_t section) const { return section < dropped.size() && dropped[section]; }
};

struct SymbolState {
  std::string_view name;
  const Unit* definer = nullptr;
  const LinkSymbol* definition = nullptr;
  const Unit* first_user = nullptr;
  bool is_given = false;  // By an option or a script.
  bool used_by_object = false;
  bool strongly_by_object = false;
  bool used_by_library = false;
  bool strongly_by_library = false;
  bool used_by_live_code = false;
  bool is_hidden = false;
  bool is_protected = false;

  bool is_defined() const { return definer || is_given; }
  bool is_defined_here() const { return is_given || (definer && definer->object); }
};

struct OpenReference {
  std::string_view symbol;
  const Unit* user = nullptr;  // Null for --require-defined.
  bool is_hidden = false;      // So no shared library can answer it.
};

struct MissingInput {
  NamedInput named;
  std::string script{};
  int error = 0;
  Strings incompatible{};  // Files of that name for another machine.
};

struct RefusedInput {
  enum class Reason : uint8_t { Damaged, WrongMachine, NoIndex, SharedInStaticLink, Program };
  const Input* input = nullptr;
  Reason reason = Reason::Damaged;
  std::string damage{};
  std::string_view member{};
};

struct DuplicateDefinition {
  std::string_view symbol;
  const Unit* first = nullptr;
  const Unit* second = nullptr;
};

// The first relocation of a unit that a position-independent output cannot have.
struct FixedAddress {
  const Unit* unit = nullptr;
  std::string_view relocation;
  std::string_view symbol;
  bool is_text_relocation = false;  // It links only where the loader may write to code.
  bool is_refused = true;
};

// A shared library wants a symbol that the program defines but hides.
struct HiddenFromLibrary {
  std::string_view symbol;
  const Unit* definer = nullptr;
  const Unit* user = nullptr;
};

struct AbsentDependency {
  std::string_view name;
  const Unit* needed_by = nullptr;
};

// It holds pointers into itself, so it is made in place and stays there.
struct LinkTrace {
  LinkTrace(LinkCommand link_command, LinkerCall linker_call)
      : command(std::move(link_command)), call(std::move(linker_call)) {}
  LinkTrace(const LinkTrace&) = delete;
  LinkTrace& operator=(const LinkTrace&) = delete;

  LinkCommand command;
  LinkerCall call;  // Scripts add to its line.
  std::optional<ElfHeader> machine;
  Strings search_folders;
  VersionScript versions;
  std::optional<SymbolPatterns> dynamic_list;
  Strings kept_sections;
  Strings files_with_editor_marks;

  std::deque<Input> inputs;
  std::deque<Unit> units;
  std::unordered_map<std::string_view, SymbolState> symbols;
  std::deque<std::string> made_names;

  std::vector<MissingInput> missing_inputs;
  std::vector<RefusedInput> refused_inputs;
  std::vector<OpenReference> open_references;
  std::vector<DuplicateDefinition> duplicates;
  std::vector<FixedAddress> fixed_addresses;
  std::vector<HiddenFromLibrary> hidden_from_libraries;
  std::vector<AbsentDependency> absent_dependencies;

  const LinkLine& line() const { return call.line; }
  const LinkerProfile& linker() const { return *call.linker; }
  const SymbolState* find(std::string_view name) const;
  // Whether the output's dynamic symbol table would offer this definition.
  bool is_exported(const SymbolState& symbol) const;
  // Whether another file could answer the output's own references to it at run time.
  bool is_preemptible(const SymbolState& symbol) const;
};

}  // namespace ldwhy::linking
