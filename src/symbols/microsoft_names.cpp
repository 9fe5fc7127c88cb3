#include "symbols/microsoft_names.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "os/undecorate.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Words = std::vector<std::string_view>;

// The compiler replaces a longer name with a hash. This also bounds the demangler's recursion.
constexpr size_t kLongestName = 4096;
constexpr double kLongestDeclaration = 1 << 23;

// A digit repeats an earlier part. Each template or function type can hold repeats and be repeated, which
// multiplies the length, so this is the most that any arrangement of them comes to.
double greatest_expansion(std::string_view symbol) {
  double repeats = 0;
  double levels = 1;
  bool is_in_identifier = false;
  for (size_t i = 2; i < symbol.size(); ++i) {
    const char before = symbol[i - 1];
    if (symbol[i] == '@') is_in_identifier = false;
    if (is_lower(symbol[i]) && (is_lower(before) || has(std::string_view("@UV"), before)))
      is_in_identifier = true;
    if (is_in_identifier) continue;
    repeats += is_digit(symbol[i]);
    levels += (before == '?' && (symbol[i] == '$' || symbol[i] == '?')) ||
              ((symbol[i] == '6' || symbol[i] == '8') && (is_upper(before) || before == '@'));
  }
  levels = std::clamp(repeats, 1.0, levels);
  return static_cast<double>(symbol.size()) * std::pow(1 + repeats / levels, levels);
}

bool is_word_char(char c) {
  return is_identifier_char(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

// Identifiers, and single signs.
Words words_of(std::string_view text) {
  Words words;
  for (size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (is_word_char(text[start]) && end < text.size() && is_word_char(text[end])) ++end;
    const std::string_view word = text.substr(start, end - start);
    if (word == ")" && words.size() > 1 && words.back() == "void" && words.end()[-2] == "(") words.pop_back();
    if (word != " " && word != "__ptr64") words.push_back(word);
  }
  return words;
}

std::string text_of(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) {
    const char last = text.empty() ? '(' : text.back();
    const bool follows_type =
        is_word_char(last) || has(std::string_view("*&>)"), last) || (last == ':' && !text.ends_with("::"));
    if (last == ',' || (follows_type && is_word_char(word[0]))) text += ' ';
    text += word;
  }
  return text;
}

std::string undecorated(std::string_view symbol) {
  if (symbol.size() > kLongestName || greatest_expansion(symbol) > kLongestDeclaration) return "";
  return undecorate(std::string(symbol));
}

bool is_convention(std::string_view word) {
  constexpr auto kConventions = std::to_array<std::string_view>(
      {"__cdecl", "__stdcall", "__thiscall", "__fastcall", "__vectorcall", "__clrcall"});
  return has(kConventions, word);
}

int change_of_depth(std::string_view word) {
  return static_cast<int>(word == "<" || word == "`" || word == "{") -
         static_cast<int>(word == ">" || word == "'" || word == "}");
}

// A function's name follows its calling convention, and a variable's is the last that is no parameter.
size_t start_of_name(const Words& words) {
  size_t last_name = 0;
  bool is_in_parameters = false;
  int depth = 0;
  for (size_t i = 0; i < words.size(); depth += change_of_depth(words[i++])) {
    if (depth != 0 || i == 0) continue;
    if (is_convention(words[i]) && words[i - 1] != "(") return i + 1;
    is_in_parameters |= words[i] == ")" || words[i] == "[";
    const bool is_qualified = i > 1 && words[i - 1] == ":" && words[i - 2] == ":";
    if (!is_in_parameters && (is_word_char(words[i][0]) || words[i] == "`") && !is_qualified) last_name = i;
  }
  return !words.empty() && is_convention(words[0]) ? 1 : last_name;
}

}  // namespace

std::string microsoft_declaration(std::string_view symbol) { return text_of(words_of(undecorated(symbol))); }

std::string brief_microsoft_declaration(std::string_view symbol) {
  constexpr auto kNoise = std::to_array<std::string_view>({"class", "struct", "union", "enum", "__restrict"});
  const std::string whole = undecorated(symbol);
  const Words words = words_of(whole);
  Words kept;
  int open = 0;
  for (const std::string_view word : std::span(words).subspan(start_of_name(words))) {
    open += static_cast<int>(word == "(") - static_cast<int>(word == ")");
    // The rest belongs to the type of a pointer to a function.
    if (open < 0) break;
    if (!has(kNoise, word) && !is_convention(word)) kept.push_back(word);
  }
  return text_of(kept);
}

std::vector<std::string_view> plain_microsoft_path(std::string_view symbol) {
  Words parts;
  for (symbol.remove_prefix(1); !symbol.starts_with('@');) {
    const size_t end = symbol.find('@');
    if (end == std::string_view::npos || symbol[0] == '?' || is_digit(symbol[0])) return {};
    parts.push_back(symbol.substr(0, end));
    symbol.remove_prefix(end + 1);
  }
  std::ranges::reverse(parts);
  return parts;
}

std::string_view without_call_decoration(std::string_view symbol) {
  if (symbol.empty() || !is_digit(symbol.back()) || symbol[0] == '?') return symbol;
  const size_t mark = symbol.find_last_not_of(kDigits);
  if (mark == std::string_view::npos || mark < 2 || symbol[mark] != '@') return symbol;
  if (symbol[mark - 1] == '@') return symbol.substr(0, mark - 1);
  return symbol[0] == '_' || symbol[0] == '@' ? symbol.substr(1, mark - 1) : symbol.substr(0, mark);
}

}  // namespace ldwhy
