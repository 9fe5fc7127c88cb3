#include <array>

#include "commands/explain/log_reading.hpp"
#include "commands/explain/windows_text.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/windows_libraries.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// Each program puts Windows' reason and the file's path where it likes, so they are looked for nearby.
namespace ldwhy {
namespace {

using enum Complaint;

constexpr size_t kReach = 500;

std::string squeezed(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (!is_filler(c)) result += folded(c);
  }
  return result;
}

// The lines of the message at [start, end), and so many on each side.
std::string_view lines_around(std::string_view text, size_t start, size_t end, int before, int after) {
  const size_t floor = start - std::min(start, kReach);
  const size_t ceiling = std::min(text.size(), end + kReach);
  for (; start > floor; --start) {
    if (text[start - 1] == '\n' && before-- == 0) break;
  }
  for (; end < ceiling; ++end) {
    if (text[end] == '\n' && after-- == 0) break;
  }
  return text.substr(start, end - start);
}

std::optional<WindowsError> number_in(std::string_view text) {
  for (const std::string_view mark : {"winerror", "witherror", "errorcode", "(error", "(oserror", "0x8007"}) {
    const size_t at = text.find(mark);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = text.substr(at + mark.size());
    const auto number = mark[0] == '0' ? parse_number(rest.substr(0, 4), 16)
                                       : parse_number(rest.substr(0, rest.find_first_not_of(kDigits)));
    if (number && *number <= UINT16_MAX) return static_cast<WindowsError>(*number);
  }
  return std::nullopt;
}

std::optional<WindowsError> reason_in(std::string_view lines) {
  static const auto kSentences = [] {
    std::vector<std::pair<std::string, WindowsError>> sentences;
    for (const WindowsErrorWords& row : windows_errors()) {
      for (const std::string_view one : tokens(row.sentences, "|"))
        sentences.emplace_back(squeezed(one), row.error);
    }
    return sentences;
  }();
  const std::string text = squeezed(lines);
  if (const auto number = number_in(text)) return number;
  for (const auto& [sentence, error] : kSentences) {
    if (contains(text, sentence)) return error;
  }
  return std::nullopt;
}

WindowsError reason_near(std::string_view text, size_t start, size_t end) {
  for (const auto& [before, after] : {std::pair(0, 0), {0, 1}, {1, 0}, {2, 2}}) {
    if (const auto reason = reason_in(lines_around(text, start, end, before, after))) return *reason;
  }
  return WindowsError::Unknown;
}

Strings files_in(std::string_view lines) {
  Strings files;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (at > 0 && !has(std::string_view(" \n\v'(=?"), lines[at - 1])) continue;
    const size_t length = windows_file_length(lines.substr(at), false);
    if (length == 0) continue;
    files.push_back(replace_all(replace_all(trim(lines.substr(at, length)), "\n", ""), "\v", ""));
    at += length;
  }
  return files;
}

bool is_program_name(const std::string& path) { return lowercase(path).ends_with(".exe"); }

// The one that a dialog's title or a command names. An interpreter's own imports are not at fault.
std::string program_near(std::string_view text, size_t start, size_t end) {
  Strings files = files_in(lines_around(text, start, end, 3, 0));
  std::erase_if(files, [](const std::string& path) {
    return !is_program_name(path) ||
           matches_any_glob("python*.exe java*.exe node.exe cmd.exe", lowercase(base_name(path)));
  });
  return files.empty() ? "" : files.back();
}

// Node names the file on the next line.
std::string file_near(std::string_view text, size_t start, size_t end) {
  const Strings own = files_in(lines_around(text, start, end, 0, 0));
  if (!own.empty()) return own[0];
  const Strings next = files_in(lines_around(text, start, end, 0, 1));
  return !next.empty() && starts_at_drive(next[0]) && !is_program_name(next[0]) ? next[0] : "";
}

bool is_only_of_loads(WindowsError error) {
  const auto row = std::ranges::find(windows_errors(), error, &WindowsErrorWords::error);
  return row != windows_errors().end() && row->is_only_of_loads;
}

bool stands_alone(std::string_view text, size_t start, size_t end) {
  const char before = start > 0 ? text[start - 1] : ' ';
  return (!is_identifier_char(before) || folded(before) == 'x') &&
         (end == text.size() || !is_identifier_char(text[end]));
}

}  // namespace

bool refine_for_windows(PastedError& error, std::string_view text, size_t start, size_t end) {
  WindowsError& reason = error.windows_error;
  switch (error.complaint) {
    case ImportRefused: reason = reason_near(text, start, end); break;
    case DllRefused:
      if (error.object.empty()) error.object = error.detail;
      reason = contains(lowercase(error.quotation), "find module") ? WindowsError::ModuleNotFound
                                                                   : reason_near(text, start, end);
      if (reason == WindowsError::Unknown) return false;
      // A well-known DLL that is opened by its bare name is more often absent than what it needs.
      if (const std::string name = error.object + (has(error.object, '.') ? "" : ".dll");
          reason == WindowsError::ModuleNotFound && !has_slash(name) && usual_missing_dll(name).empty() &&
          source_of_dll(name, "").kind != DllSource::Kind::Unknown) {
        error.complaint = DllAbsent;
        error.library = name;
        error.object.clear();
      }
      break;
    case LoadError:
      if (reason == WindowsError::Unknown) reason = reason_near(text, start, end);
      if (!is_only_of_loads(reason)) return false;
      error.object = file_near(text, start, end);
      break;
    case LoadStatus:
      if (!stands_alone(text, start, end)) return false;
      error.program = program_near(text, start, end);
      break;
    case NoEntryPoint:
      if (parse_number(error.symbol)) error.symbol.insert(0, "#");
      reason = WindowsError::ProcedureNotFound;
      break;
    case DllAbsent:
      reason = WindowsError::ModuleNotFound;
      if (error.object.empty()) error.program = program_near(text, start, end);
      if (!is_dll_name(error.library)) return false;
      break;
    default: break;
  }
  // A bare reason is quoted with its line, and a file with its reason.
  if (error.complaint != NoEntryPoint)
    error.quotation = replace_all(replace_all(lines_around(text, start, end, 0, 0), "\v", ""), "\n", " ");
  for (const std::string* path : {&error.object, &error.program}) {
    if (has_slash(*path)) error.quotation = replace_all(error.quotation, *path, with_backslashes(*path));
  }
  error.detail.clear();
  return true;
}

}  // namespace ldwhy
