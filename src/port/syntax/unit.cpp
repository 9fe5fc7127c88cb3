#include "port/syntax/unit.hpp"

#include <stdexcept>

#include "files/disk_tree.hpp"
#include "os/this_process.hpp"
#include "port/syntax/types.hpp"
#include "support/memo.hpp"
#include "support/paths.hpp"

namespace ldwhy::port {
namespace {

CXIndex create_index() {
  // Its own threads have small stacks, and after a crash it would go on with a damaged heap.
  set_own_variable("LIBCLANG_NOTHREADS", "1");
  set_own_variable("LIBCLANG_DISABLE_CRASH_RECOVERY", "1");
  // `#pragma clang module build` would leave a file there.
  set_own_variable("TMPDIR", "/dev/null");
  return clang_createIndex(0, 0);
}

Place place_by(decltype(clang_getFileLocation) resolve, CXSourceLocation location) {
  Place place;
  unsigned line = 0;
  resolve(location, &place.file, &line, nullptr, &place.offset);
  place.line = static_cast<int>(line);
  place.is_system = clang_Location_isInSystemHeader(location) != 0;
  return place;
}

Diagnostic diagnostic_of(CXDiagnostic raw) {
  const CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(raw);
  Diagnostic diagnostic{.is_error = severity >= CXDiagnostic_Error,
                        .is_fatal = severity == CXDiagnostic_Fatal,
                        .option = text_of(clang_getDiagnosticOption(raw, nullptr)),
                        .message = text_of(clang_getDiagnosticSpelling(raw)),
                        .place = Place::of(clang_getDiagnosticLocation(raw))};
  CXDiagnosticSet notes = clang_getChildDiagnostics(raw);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); ++i) {
    CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
    const std::string said = text_of(clang_getDiagnosticSpelling(note));
    if (said.ends_with("requested here") || said.ends_with("required here")) {
      diagnostic.instantiations.push_back(Place::of(clang_getDiagnosticLocation(note)));
    }
  }
  return diagnostic;
}

}  // namespace

Place Place::of(CXSourceLocation location) { return place_by(clang_getFileLocation, location); }

Place Place::spelling_of(CXSourceLocation location) { return place_by(clang_getSpellingLocation, location); }

std::string Place::path() const { return text_of(clang_getFileName(file)); }

Location Place::location() const { return {file ? shown_path(path()) : "the command line", file ? line : 0}; }

bool is_system_file(CXTranslationUnit unit, CXFile file) {
  return clang_Location_isInSystemHeader(clang_getLocationForOffset(unit, file, 0)) != 0;
}

std::string shown_path(const std::string& path) {
  static const DiskTree disk;
  static const Memo<std::string> known;
  return known.get(path, [&] {
    const std::string whole = disk.shown(disk.absolute(path));
    const std::string here = disk.working_directory();
    return here != "/" && is_within(whole, here) && whole != here ? whole.substr(here.size() + 1) : whole;
  });
}

Unit::Unit(const std::string& path, const Strings& flags, const Overlay& overlay)
    : index_(create_index(), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> words{LDWHY_CLANG_DRIVER};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  words.push_back(path.c_str());
  std::vector<CXUnsavedFile> files;
  for (const auto& [name, bytes] : overlay) files.push_back({name.c_str(), bytes.data(), bytes.size()});
  CXTranslationUnit parsed = nullptr;
  const CXErrorCode outcome = clang_parseTranslationUnit2FullArgv(
      index(), nullptr, words.data(), static_cast<int>(words.size()), files.data(),
      static_cast<unsigned>(files.size()),
      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing, &parsed);
  unit_.reset(parsed);
  if (outcome != CXError_Success) throw std::runtime_error("clang does not accept its flags");
  read_diagnostics();
  read_preprocessing();
}

void Unit::read_diagnostics() {
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(get());
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); ++i) {
    diagnostics_.push_back(diagnostic_of(clang_getDiagnosticInSet(all, i)));
  }
}

void Unit::read_preprocessing() {
  for_each_child(clang_getTranslationUnitCursor(get()), [&](CXCursor cursor) {
    if (cursor.kind == CXCursor_MacroDefinition) macros_[text_of(clang_getCursorSpelling(cursor))] = cursor;
    if (cursor.kind == CXCursor_UnexposedDecl) unexposed_.push_back(cursor);
  });
  const auto add = [](CXFile file, CXSourceLocation* stack, unsigned depth, CXClientData list) {
    Inclusion inclusion{file, text_of(clang_getFileName(file)), {}};
    for (const CXSourceLocation& line : std::span(stack, depth)) inclusion.through.push_back(Place::of(line));
    static_cast<std::vector<Inclusion>*>(list)->push_back(std::move(inclusion));
  };
  clang_getInclusions(get(), add, &inclusions_);
}

const SourceText& Unit::text(CXFile file) const {
  return texts_.try_emplace(file, get(), file).first->second;
}

std::string_view Unit::content(CXFile file) const {
  size_t size = 0;
  const char* bytes = clang_getFileContents(get(), file, &size);
  return bytes ? std::string_view(bytes, size) : std::string_view();
}

std::vector<std::pair<unsigned, unsigned>> Unit::skipped_ranges(CXFile file) const {
  std::vector<std::pair<unsigned, unsigned>> offsets;
  CXSourceRangeList* list = clang_getSkippedRanges(get(), file);
  for (const CXSourceRange& range : std::span(list->ranges, list->count))
    offsets.emplace_back(Place::of(clang_getRangeStart(range)).offset,
                         Place::of(clang_getRangeEnd(range)).offset);
  clang_disposeSourceRangeList(list);
  return offsets;
}

std::optional<Macro> Unit::macro(std::string_view name) const {
  const auto found = macros_.find(std::string(name));
  if (found == macros_.end()) return std::nullopt;
  const CXCursor definition = found->second;
  Macro macro{Place::of(clang_getCursorLocation(definition)),
              clang_Cursor_isMacroFunctionLike(definition) != 0};
  CXToken* raw = nullptr;
  unsigned count = 0;
  clang_tokenize(get(), clang_getCursorExtent(definition), &raw, &count);
  bool is_in_parameters = macro.takes_arguments;
  for (unsigned i = 1; i < count; ++i) {
    std::string word = text_of(clang_getTokenSpelling(get(), raw[i]));
    if (is_in_parameters) {
      is_in_parameters = word != ")";
    } else if (clang_getTokenKind(raw[i]) != CXToken_Comment) {
      macro.body.push_back(std::move(word));
    }
  }
  clang_disposeTokens(get(), raw, count);
  return macro;
}

}  // namespace ldwhy::port
