#include <array>
#include <utility>

#include "commands/explain/log_reading.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/x86.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

bool has_library_suffix(std::string_view path) {
  return is_shared_library_name(base_name(path)) || path.ends_with(".node");
}

// `ImportError`, `error` and the like stand where a file's name could.
bool is_label(std::string_view word) {
  const std::string lower = lowercase(word);
  constexpr std::array kEndings{"error", "exception", "failed", "warning",
                                "was",   "dlopen",    "reason", "message"};
  return !has_slash(word) &&
         std::ranges::any_of(kEndings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool is_linker(std::string_view word) {
  const std::string_view name = base_name(word);
  return name == "ld" || name == "mold" || name.starts_with("ld.") || name.ends_with("-ld") ||
         name.ends_with("lld") || contains(name, "-ld.");
}

// The program that the loader names in front of a start-up error.
std::string program_before(const LogCursor& cursor, Complaint complaint) {
  for (const char* words :
       {": error while loading shared libraries:", ": symbol lookup error:", ": relocation error:"}) {
    if (LogCursor before = cursor; before.skip_back(words)) return before.path_back();
  }
  LogCursor before = cursor;
  const std::string word = complaint == MissingVersion && before.skip_back(":") ? before.path_back() : "";
  return is_label(word) || has_library_suffix(word) ? "" : word;
}

// The `file.c:12` or `libfoo.a(bar.o)` that a compiler's or a linker's line starts with.
void read_source(PastedError& error, std::string_view line) {
  const std::string joined = replace_all(line, "\v", "");
  const std::vector<std::string_view> pieces = split(joined, ":");
  for (size_t i = 0; i + 1 < pieces.size(); ++i) {
    const std::vector<std::string_view> words = tokens(pieces[i]);
    if (words.empty() || is_linker(words.back()) || words.back().starts_with('(')) continue;
    if (!contains(words.back(), ".") || is_digit(words.back().back()) != contains(words.back(), ".so."))
      continue;
    error.object = words.back();
    error.source_line = static_cast<int>(parse_number(pieces[i + 1].substr(0, 9)).value_or(0));
    return;
  }
}

void split_off_version(PastedError& error) {
  const size_t at = error.symbol.find('@');
  if (at == std::string::npos) return;
  error.version = error.symbol.substr(error.symbol.rfind('@') + 1);
  error.symbol.erase(at);
}

// Every symbol has one more underscore there, and a dependency is commonly named by a path.
bool refine_for_macos(PastedError& error) {
  error.version.clear();
  if (error.complaint == UndefinedSymbol && !has_slash(error.library)) error.library.clear();
  if (error.complaint == CannotOpen) error.library = std::string(base_name(error.library));
  if (error.complaint != UndefinedSymbol) return true;
  const bool is_symbol = error.symbol.starts_with('_');
  error.symbol.erase(0, 1);
  return is_symbol && !error.symbol.empty();
}

bool refine_build_error(PastedError& error, std::string_view line) {
  if (error.object.empty()) read_source(error, line);
  switch (error.complaint) {
    case UnknownOption: return error.detail.starts_with("-m");
    case MissingHeader: return is_architecture_header(error.detail);
    case Narrowing: error.symbol.clear(); return true;
    case NotPic: {
      const size_t start = line.find("R_");
      if (start != std::string_view::npos) error.detail = tokens(line.substr(start), " \v")[0];
      return true;
    }
    case DependencyNotFound: return has_library_suffix(error.library);
    default: return true;
  }
}

// Of libfoo.so.9.1.0, libfoo.so.9 and libfoo.so, the one that a package installs for the loader.
std::string soname_among(std::string_view list) {
  const auto names = tokens(list.substr(0, list.find('}')), ", ");
  const auto soname = std::ranges::find_if(
      names, [](std::string_view name) { return matches_any_glob("*.so.? *.so.??", name); });
  return names.empty() ? "" : std::string(soname == names.end() ? names[0] : *soname);
}

bool is_symbol_version(std::string_view version, bool is_announced) {
  if (version.empty() || is_digit(version[0])) return false;
  return is_announced || !runtime_with(version).empty();
}

}  // namespace

bool may_be_library(std::string_view path) { return has_library_suffix(path) || has_slash(path); }

void read_enclosing_file(PastedError& error) {
  const size_t end = lowercase(error.context).rfind(": in function");
  const size_t start = error.context.rfind('\n', end) + 1;
  if (end != std::string::npos) read_source(error, error.context.substr(start, end + 1 - start));
}

bool refine(PastedError& error, LogCursor before, std::string_view line) {
  split_off_version(error);
  if (error.is_of_macos) return refine_for_macos(error);
  if (is_from_build(error.complaint)) return refine_build_error(error, line);
  for (std::string* path : {&error.object, &error.library}) {
    if (is_label(*path)) path->clear();
  }
  if (error.program.empty() && is_from_loader(error.complaint))
    error.program = program_before(before, error.complaint);
  switch (error.complaint) {
    case UndefinedSymbol:
      // Without the colon it is prose, unless what follows can only be a symbol.
      return !error.symbol.empty() && (contains(error.quotation, ":") || contains(error.symbol, "_"));
    case UndefinedUnderMusl: return may_be_library(error.object) || contains(error.quotation, "relocating");
    case MissingVersion:
      return contains(error.quotation, "(") ||
             is_symbol_version(error.version, has_library_suffix(error.library));
    case OtherHostRelease:
      if (!error.symbol.empty()) error.version = std::exchange(error.symbol, "");
      return !contains(error.quotation, "instead") || has_library_suffix(error.object);
    case NotInJavaPath: error.detail = std::exchange(error.object, ""); return true;
    case CannotOpen:
      if (error.quotation.starts_with("xcb-cursor")) error.library = "libxcb-cursor.so.0";
      if (contains(error.quotation, "{") && error.library.empty())
        error.library = soname_among(std::exchange(error.detail, ""));
      if (contains(error.quotation, " - ") && !has_library_suffix(error.object))
        error.object.clear();  // Ruby names it so.
      return !error.library.empty() && (!contains(error.quotation, "=>") || may_be_library(error.library));
    case ExtensionNotLoaded:
      if (!error.symbol.empty()) return true;
      error.symbol = error.detail.substr(0, error.detail.find("::"));
      return matches_glob("*::* does not exist*", error.detail);
    // AMD's runtime has the same words.
    case NoKernelImage: return !contains(line, "HIP") && !contains(line, "hipError");
    case OtherCuda: error.symbol = lowercase(error.symbol); return true;
    case NoBuildForRelease:
      return has_library_suffix(error.library) &&
             matches_any_glob("*cannot?find* *not?find* *not?found*", lowercase(line));
    case NoNativeMethod:
      return contains(error.symbol, "(") && contains(error.symbol, ".") && !contains(error.symbol, ".so");
    case TooShort: return may_be_library(error.library);
    case WrongClass: return contains(error.quotation, "ELF ") || may_be_library(error.library);
    case OtherRefusal:
      if (LogCursor named = before; named.skip_back(":") && contains(error.quotation, "while"))
        error.program = named.path_back();
      return has_library_suffix(error.library);
    case NoModule:
      if (!error.detail.empty()) error.symbol += '.' + error.detail;
      return std::ranges::all_of(error.symbol, [](char c) { return is_identifier_char(c) || c == '.'; });
    default: return true;
  }
}

}  // namespace ldwhy
