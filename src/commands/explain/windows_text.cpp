#include "commands/explain/windows_text.hpp"

#include <utility>

#include "commands/explain/log_reading.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestPath = 600;
constexpr size_t kMostBreaks = 4;
constexpr std::string_view kNeverInPath = "\"<>|*?:`";
constexpr std::string_view kWordEnds = " \t\"'`<>|*?:=,;()[]";

bool has_drive(std::string_view text, std::string_view separators) {
  return text.size() > 2 && (is_upper(text[0]) || is_lower(text[0])) && text[1] == ':' &&
         has(separators, text[2]);
}

// The length of one of `endings` at the start, if the name ends with it.
size_t ending_at(std::string_view text, std::initializer_list<std::string_view> endings) {
  if (!text.starts_with('.')) return 0;
  const std::string start = lowercase(text.substr(0, 8)) + ' ';
  for (const std::string_view ending : endings) {
    if (!start.starts_with(ending)) continue;
    const char next = start[ending.size()];
    if (!is_identifier_char(next) && next != '/' && next != '-') return ending.size();
  }
  return 0;
}

size_t run_at(std::string_view line, size_t at) {
  return std::min(line.find_first_not_of('\\', at), line.size()) - at;
}

// Whether the backslashes of a word that has no drive are a path's. `x\nfoo.dll` is rather two lines.
bool is_relative_path(std::string_view word) {
  const std::string lower = lowercase(word);
  if (contains(lower, "site-packages\\") || contains(lower, "node_modules\\"))
    return !contains(lower, "/site-packages") && !contains(lower, "/node_modules");
  const bool is_break = std::ranges::count(word, '\\') == 1 && contains(word, "\\n");
  return !is_break && matches_any_glob("*.dll *.pyd *.exe *.dll. *.pyd. *.exe.", lower);
}

// In JSON, `E:\n` ends a line.
bool is_letter_before_break(std::string_view text) {
  text = text.substr(0, std::min(text.find_first_of(kNeverInPath, 2), kLongestPath));
  for (size_t at = 2; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && !has(std::string_view("nrt"), text[at + 1])) return false;
    if (ending_at(text.substr(at), {".dll", ".pyd", ".exe", ".node", ".py"}))
      return has(text.substr(0, at), '/');
  }
  return true;
}

}  // namespace

size_t PathRespeller::copy_path(std::string_view line, size_t start, size_t separator, std::string& out) {
  size_t at = start;
  while (at < line.size() && !has(kNeverInPath, line[at])) {
    if (const size_t ending = ending_at(line.substr(at), {".dll", ".pyd", ".exe", ".node", ".py"})) {
      out += line.substr(at, ending);
      return at + ending;
    }
    const size_t run = run_at(line, at);
    // Where separators are doubled, a lone backslash is an escape. One of a letter is within the name.
    const bool is_letter = line.substr(at + run).starts_with('u');
    if (run > 0 && run < separator && !is_letter && at > start) return at;
    if (run >= separator) {
      out += '/';
      at += run - run % separator;
    } else if (has_drive(line.substr(at), "\\") && at > start && line[at - 1] == ' ') {
      return at;
    } else {
      out += line[at++];
    }
  }
  if (at == line.size()) open_separator_ = separator;
  return at;
}

std::string PathRespeller::respell(std::string_view line) {
  const size_t open = std::exchange(open_separator_, 0);
  if (!has(line, '\\')) return std::string(line);
  std::string out;
  size_t at = open > 0 && !has_drive(trim(line), "\\") ? copy_path(line, 0, open, out) : 0;
  while (at < line.size()) {
    // Each word is looked at once. One that holds an escaped line break may end with a drive's letter.
    const size_t end = std::min(line.find_first_of(kWordEnds, at), line.size());
    const std::string_view word = line.substr(at, end - at);
    const bool is_alone = word.size() == 1 || (word.size() > 1 && !is_identifier_char(word.end()[-2])) ||
                          (word.size() > 2 && word.end()[-3] == '\\');
    if (is_alone && has_drive(line.substr(end - 1), "\\") && !is_letter_before_break(line.substr(end - 1))) {
      (out += word) += ':';
      at = copy_path(line, end + 1, run_at(line, end + 1), out);
    } else if (const size_t last = word.find_last_not_of('\\'); last != kNowhere &&
                                                                has(word.substr(0, last), '\\') &&
                                                                is_relative_path(word.substr(0, last + 1))) {
      const size_t leading = run_at(word, 0);
      const size_t inner = word.find('\\', leading);
      const size_t separator = inner > last ? leading : run_at(word, inner);
      // A share's path starts with two.
      if (leading > separator) out += '/';
      at = copy_path(line, at, separator, out);
    } else {
      out += line.substr(at, end + 1 - at);
      at = end + 1;
    }
  }
  return out;
}

bool starts_at_drive(std::string_view text) { return has_drive(text, "/"); }

bool has_windows_path(std::string_view text) {
  for (size_t at = text.find(":/", 1); at != kNowhere; at = text.find(":/", at + 1)) {
    if (is_upper(text[at - 1]) && (at == 1 || !is_identifier_char(text[at - 2]))) return true;
  }
  return contains(lowercase(text), "/lib/site-packages/");
}

size_t windows_file_length(std::string_view text, bool is_quoted) {
  const bool is_absolute_path = starts_at_drive(text);
  size_t breaks = 0;
  for (size_t at = is_absolute_path ? 2 : 0; at < std::min(text.size(), kLongestPath); ++at) {
    const char c = text[at];
    const size_t ending = ending_at(text.substr(at), {".dll", ".pyd", ".exe", ".node", ".drv", ".ocx"});
    // Node's own frames have Module._extensions..node.
    if (ending > 0) return at > 0 && text[at - 1] != '.' ? at + ending : 0;
    if (has(kNeverInPath, c) || (c == '\'' && is_quoted)) return 0;
    if ((c == '\n' || c == kWrap) && ++breaks > kMostBreaks) return 0;
    if (!is_absolute_path && !is_quoted && (c == '\n' || has(kWordEnds, c))) return 0;
  }
  return 0;
}

std::string with_backslashes(std::string_view path) { return replace_all(path, "/", "\\"); }

}  // namespace ldwhy
