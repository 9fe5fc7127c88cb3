#include "support/text.hpp"

#ifndef _WIN32
#include <fnmatch.h>
#endif

#include <charconv>
#include <cstring>

#include "support/format.hpp"

#ifdef _WIN32
#include "support/windows_glob.hpp"
#include "support/windows_shell.hpp"
#endif

namespace ldwhy {
namespace {

std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

size_t find_bytes(std::string_view text, std::string_view part, size_t from) {
  if (from > text.size() || part.size() > text.size() - from) return std::string_view::npos;
  if (part.empty()) return from;
#ifdef _WIN32
  return text.find(part, from);
#else
  const void* hit = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return hit ? static_cast<size_t>(static_cast<const char*>(hit) - text.data()) : std::string_view::npos;
#endif
}

Strings without_repeats(Strings list) {
  std::unordered_set<std::string> seen;
  std::erase_if(list, [&](const std::string& item) { return !seen.insert(item).second; });
  return list;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> tokens(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces = split(text, separators);
  std::erase(pieces, "");
  return pieces;
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kWhitespace);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(kWhitespace) - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (is_upper(c)) c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t hit = text.find(from); hit != std::string_view::npos; hit = text.find(from)) {
    result.append(text.substr(0, hit)).append(to);
    text.remove_prefix(hit + from.size());
  }
  return result.append(text);
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i ? separator : "").append(parts[i]);
  return result;
}

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

bool matches_glob(std::string_view pattern, std::string_view text) {
#ifdef _WIN32
  return matches_windows_glob(pattern, text);
#else
  // Most patterns are a name or its start, and most of the others differ from the text at once.
  const auto* wild =
      std::ranges::find_if(pattern, [](char c) { return c == '*' || c == '?' || c == '[' || c == '\\'; });
  const std::string_view start(pattern.begin(), wild);
  if (!text.starts_with(start)) return false;
  if (start.size() == pattern.size()) return text.size() == start.size();
  if (pattern.substr(start.size()) == "*") return true;
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
#endif
}

bool matches_any_glob(std::string_view globs, std::string_view word) {
  for (size_t start = 0; start < globs.size();) {
    const size_t end = std::min(globs.find(' ', start), globs.size());
    if (end > start && matches_glob(globs.substr(start, end - start), word)) return true;
    start = end + 1;
  }
  return false;
}

int compare_naturally(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (is_digit(left[0]) && is_digit(right[0])) {
      const std::string_view a = take_number(left);
      const std::string_view b = take_number(right);
      if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
      if (a != b) return a.compare(b);
      continue;
    }
    // A digit sorts after any other character, as it does in ld.so.cache.
    if (is_digit(left[0]) != is_digit(right[0])) return is_digit(left[0]) ? 1 : -1;
    if (left[0] != right[0]) return left[0] - right[0];
    left.remove_prefix(1);
    right.remove_prefix(1);
  }
  return left.compare(right);
}

std::string count_of(size_t count, std::string_view noun) {
  if (count == 1) return format("1 {}", noun);
  if (noun.ends_with('y')) return format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  return format("{} {}s", count, noun);
}

std::string list_of(const Strings& items, size_t limit) {
  if (items.size() < 2) return join(items, "");
  const bool cut = items.size() > limit + 1;
  const auto shown = static_cast<ptrdiff_t>(cut ? limit : items.size() - 1);
  return format("{} and {}", join({items.begin(), items.begin() + shown}, ", "),
                cut ? format("{} more", items.size() - limit) : items.back());
}

#ifdef _WIN32

std::string shell_quoted(std::string_view word) { return windows_quoted(word); }
std::string shell_command(const Strings& words) { return windows_command(words); }

#else

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) { return is_identifier_char(c) || has(std::string_view("+-./:=@,%"), c); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  if (std::ranges::all_of(word, is_printable_ascii)) return format("'{}'", replace_all(word, "'", R"('\'')"));
  // Spelled in ASCII, the command survives a terminal, a JSON report and a paste unchanged.
  std::string quoted = "$'";
  for (const char c : word) {
    const bool literal = is_printable_ascii(c) && c != '\'' && c != '\\';
    quoted += literal ? std::string(1, c) : format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return quoted + "'";
}

std::string shell_command(const Strings& words) {
  Strings quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_quoted);
  return join(quoted, " ");
}

#endif

}  // namespace ldwhy
