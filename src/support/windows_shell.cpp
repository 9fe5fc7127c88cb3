#include "support/windows_shell.hpp"

#include "support/format.hpp"

namespace ldwhy {
namespace {

// PowerShell takes typographic quotes for quotes.
constexpr std::string_view kSingleQuotes[]{"'", "\u2018", "\u2019", "\u201a", "\u201b"};
constexpr std::string_view kLiveInDoubleQuotes[]{"\"", "$", "`", "\u201c", "\u201d", "\u201e"};

bool is_for_powershell = false;

bool is_plain(char c) { return is_identifier_char(c) || has(std::string_view("+-./:\\"), c); }

}  // namespace

void write_for_powershell() { is_for_powershell = true; }

std::string windows_quoted(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string text(word);
  // No name on Windows holds one, and a line break would end the command.
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  const auto is_there = [&](std::string_view mark) { return contains(text, mark); };
  if (std::ranges::none_of(kLiveInDoubleQuotes, is_there) && std::ranges::count(text, '%') < 2) {
    // A backslash before the closing quote would escape it.
    return format("\"{}{}\"", text, text.ends_with('\\') ? "." : "");
  }
  // cmd does not know these quotes, so it must find nothing within them that starts another command.
  std::ranges::replace_if(text, [](char c) { return has(std::string_view("&|\""), c); }, '?');
  for (const std::string_view quote : kSingleQuotes) text = replace_all(text, quote, format("{0}{0}", quote));
  return format("'{}'", text);
}

std::string windows_command(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(windows_quoted(word));
  // PowerShell takes a line that starts with a quote for a string, and cmd does not know its operator.
  if (!quoted.empty() && quoted[0] != words[0] && (is_for_powershell || quoted[0][0] != '"'))
    quoted[0].insert(0, "& ");
  return join(quoted, " ");
}

}  // namespace ldwhy
