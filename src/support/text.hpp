#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace ldwhy {

using Strings = std::vector<std::string>;
using NameSet = std::unordered_set<std::string_view>;

inline constexpr std::string_view kWhitespace = " \t\r\n\v\f";
inline constexpr std::string_view kDigits = "0123456789";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_printable_ascii(char c) { return c >= ' ' && c <= '~'; }
constexpr bool is_identifier_char(char c) { return is_digit(c) || is_upper(c) || is_lower(c) || c == '_'; }

// The offset of `part` in `text`, or npos. Much faster than string_view::find in large binary data.
size_t find_bytes(std::string_view text, std::string_view part, size_t from = 0);
inline bool contains(std::string_view text, std::string_view part) {
  return find_bytes(text, part) != std::string_view::npos;
}

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Range, class Value, class Projection>
bool has(const Range& range, const Value& value, Projection projection) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

template <class T, class Value>
void add_once(std::vector<T>& list, Value&& value) {
  if (!has(list, value)) list.emplace_back(std::forward<Value>(value));
}

template <class T, class Range = std::vector<T>>
void append(std::vector<T>& list, const Range& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <class T>
void sort_without_repeats(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

// The first of each. Unlike add_once, it is fit for long lists.
Strings without_repeats(Strings list);

// The pieces between any of `separators`. split keeps the empty ones and tokens drops them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::vector<std::string_view> tokens(std::string_view text, std::string_view separators = kWhitespace);

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lowercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);
std::optional<uint64_t> parse_number(std::string_view text, int base = 10);
bool matches_glob(std::string_view pattern, std::string_view text);
// `globs` are parted by spaces.
bool matches_any_glob(std::string_view globs, std::string_view word);

// Orders as strcmp does, except that runs of digits compare as numbers: 3.4.9 comes before 3.4.10.
int compare_naturally(std::string_view left, std::string_view right);

// "1 file", "2 files".
std::string count_of(size_t count, std::string_view noun);
// "a, b and c", or past `limit` items "a, b and 7 more".
std::string list_of(const Strings& items, size_t limit = 3);
// One word of a shell command that stands for exactly `word`, whatever bytes it holds.
std::string shell_quoted(std::string_view word);
std::string shell_command(const Strings& words);

}  // namespace ldwhy
