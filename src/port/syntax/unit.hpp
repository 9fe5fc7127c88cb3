#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "findings/finding.hpp"
#include "port/syntax/source_text.hpp"

namespace ldwhy::port {

// Where something is written. What a macro's body supplies is placed where the macro is used.
struct Place {
  CXFile file = nullptr;
  unsigned offset = 0;
  int line = 0;
  bool is_system = false;

  static Place of(CXSourceLocation location);
  // Where the characters themselves are, even in a macro's body.
  static Place spelling_of(CXSourceLocation location);
  std::string path() const;
  Location location() const;
};

// This takes clang a search of all that it has read.
bool is_system_file(CXTranslationUnit unit, CXFile file);

// A path as the user would type it from the working directory.
std::string shown_path(const std::string& path);

struct Diagnostic {
  bool is_error = false;
  bool is_fatal = false;
  std::string option{};  // The -W flag that controls it.
  std::string message{};
  Place place{};
  std::vector<Place> instantiations{};  // Innermost first.
};

struct Inclusion {
  CXFile file;
  std::string path;
  std::vector<Place> through;  // The #include lines that lead to it, innermost first.
};

struct Macro {
  Place place;  // Has no file if the compiler or a flag defines it.
  bool takes_arguments = false;
  Strings body{};
};

// Contents that stand in for files, by path.
using Overlay = std::map<std::string, std::string>;

// One source file, parsed for one machine.
class Unit {
 public:
  // Throws std::runtime_error if clang cannot start on it.
  Unit(const std::string& path, const Strings& flags, const Overlay& overlay);

  CXIndex index() const { return index_.get(); }
  CXTranslationUnit get() const { return unit_.get(); }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  const std::vector<Inclusion>& inclusions() const { return inclusions_; }
  const SourceText& text(CXFile file) const;
  // Without the cost of finding its tokens.
  std::string_view content(CXFile file) const;

  // The offsets between which the preprocessor passed over `file`.
  std::vector<std::pair<unsigned, unsigned>> skipped_ranges(CXFile file) const;

  // The last definition of each macro.
  const std::unordered_map<std::string, CXCursor>& macro_definitions() const { return macros_; }
  std::optional<Macro> macro(std::string_view name) const;
  // Declarations at file scope that libclang has no kind for, such as `asm("…");`.
  const std::vector<CXCursor>& unexposed_declarations() const { return unexposed_; }

 private:
  void read_diagnostics();
  void read_preprocessing();

  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
  std::vector<Diagnostic> diagnostics_;
  std::vector<Inclusion> inclusions_;
  std::unordered_map<std::string, CXCursor> macros_;
  std::vector<CXCursor> unexposed_;
  mutable std::map<CXFile, SourceText> texts_;
};

// Calls `visit` with each child of `cursor`.
template <class Visit>
void for_each_child(CXCursor cursor, Visit visit) {
  const auto forward = [](CXCursor child, CXCursor, CXClientData data) {
    (*static_cast<Visit*>(data))(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, forward, &visit);
}

}  // namespace ldwhy::port
