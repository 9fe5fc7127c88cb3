#include "support/windows_shell.hpp"

#include "support/format.hpp"

namespace ldwhy {
namespace {

// PowerShell takes typographic quotes for quotes.
constexpr std::string_view kSingleQuotes[]{"'", "\u2018", "\u2019", "\u201a", "\u201b"};
constexpr std::string_view kLiveInDoubleQuotes[]{"\"", "$", "`", "\u201c", "\u201d", "\u201e"};

bool is_plain(char c) { return is_identifier_char(c) || has(std::string_view("+-./:\\"), c); }

}  // namespace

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
  // PowerShell takes a line that starts with a quote for a string. Both run C:\My" Python\python.exe".
  if (!quoted.empty() && quoted[0] != words[0]) {
    std::string& program = quoted[0];
    const size_t start = static_cast<size_t>(std::ranges::find_if_not(words[0], is_plain) - words[0].begin());
    if (program[0] == '"' && start > 0) {
      std::rotate(program.begin(), program.begin() + 1, program.begin() + 1 + static_cast<ptrdiff_t>(start));
    } else {
      program.insert(0, "& ");
    }
  }
  return join(quoted, " ");
}

}  // namespace ldwhy
