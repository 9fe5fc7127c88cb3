#include <utf8proc.h>

#include <array>

#include "commands/explain/log_reading.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestLink = 400;
constexpr size_t kLongestColor = 24;

std::optional<uint64_t> take_hex(std::string_view& text, char letter, size_t digits) {
  if (!text.starts_with(letter) || text.size() <= digits) return std::nullopt;
  const auto value = parse_number(text.substr(1, digits), 16);
  if (value) text.remove_prefix(digits + 1);
  return value;
}

void append_code_point(uint64_t code, std::string_view& rest, std::string& out) {
  if (std::string_view next = rest; code >= 0xd800 && code < 0xdc00 && next.starts_with('\\')) {
    next.remove_prefix(1);
    code = 0x10000 + ((code & 0x3ff) << 10) + (take_hex(next, 'u', 4).value_or(0) & 0x3ff);
    rest = next;
  }
  std::array<uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<int32_t>(code), bytes.data()));
}

// The length of `[01;31m` or `[K` at the start, or 0.
size_t control_sequence(std::string_view text) {
  if (!text.starts_with('[')) return 0;
  const size_t end = text.substr(0, kLongestColor).find_first_not_of("0123456789;?", 1);
  return end != std::string_view::npos && (is_lower(text[end]) || is_upper(text[end])) ? end + 1 : 0;
}

size_t terminal_escape(std::string_view text, bool follows_escape) {
  for (const std::string_view start : {"\x1b", "^[", "␛", "\xef\xbf\xbd", "#033", "ESC", "?"}) {
    if (!text.starts_with(start)) continue;
    const std::string_view rest = text.substr(start.size(), kLongestLink);
    if (const size_t length = control_sequence(rest)) return start.size() + length;
    if (rest.starts_with("]8;")) {  // A hyperlink, as GCC prints around an option.
      const size_t end = std::min(rest.find('\a'), rest.find(start));
      if (end < rest.size()) return start.size() + end + (rest[end] == '\a' ? 1 : start.size());
    }
    if (start == "\x1b") return rest.starts_with("(B") ? 3 : rest.starts_with('\\') ? 2 : 1;
  }
  // A paste often loses the escape character and keeps the rest.
  const size_t length = control_sequence(text);
  const bool is_color = length > 2 && text[length - 1] == 'm';
  return is_color || text.starts_with("[m[K") || (follows_escape && text.starts_with("[K")) ? length : 0;
}

// Text copied from GitHub's log viewer has each line's number turned into a link, wherever those digits
// occur.
size_t take_link(std::string_view text, std::string& out) {
  if (!text.starts_with('[')) return 0;
  text = text.substr(0, kLongestLink);
  const size_t close = text.find_first_of("[]", 1);
  if (close == std::string_view::npos || !text.substr(close).starts_with("](http")) return 0;
  const size_t end = text.find(')', close);
  if (end == std::string_view::npos) return 0;
  out += text.substr(1, close - 1);
  return end + 1;
}

constexpr auto kRespellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"`", "'"},      {"\"", "'"},     {"‘", "'"},       {"’", "'"},      {"“", "'"},       {"”", "'"},
    {"„", "'"},      {"´", "'"},      {"«\u00a0", "'"}, {"« ", "'"},     {"\u00a0»", "'"}, {" »", "'"},
    {"«", "'"},      {"»", "'"},      {"：", ": "},     {"，", ", "},    {"（", "("},      {"）", ")"},
    {"\u00a0", " "}, {"\u200b", ""},  {"\ufeff", ""},   {"…", "..."},    {"&quot;", "'"},  {"&#39;", "'"},
    {"&#x27;", "'"}, {"&apos;", "'"}, {"&#96;", "'"},   {"&#x60;", "'"}, {"&lt;", "<"},    {"&gt;", ">"},
    {"&amp;", "&"},  {"&nbsp;", " "}, {"<br>", "\n"},   {"<br/>", "\n"}, {"<br />", "\n"}, {"\t", " "},
    {"\v", " "},     {"\f", " "},     {"\r", "\n"},     {"\u3000", " "},
});

size_t take_respelling(std::string_view text, std::string& out) {
  for (const auto& [from, to] : kRespellings) {
    if (from[0] != text[0] || !text.starts_with(from)) continue;
    out += to;
    return from.size();
  }
  return 0;
}

}  // namespace

std::string without_backslashes(std::string_view text) {
  std::string out;
  while (true) {
    const size_t slash = std::min(text.find('\\'), text.size());
    out += text.substr(0, slash);
    text.remove_prefix(std::min(text.find_first_not_of('\\', slash), text.size()));
    if (text.empty()) return out;
    if (const auto code = take_hex(text, 'u', 4)) {
      append_code_point(*code, text, out);
    } else if (const auto byte = take_hex(text, 'x', 2)) {
      out += static_cast<char>(*byte);
    } else if (text.starts_with("033") || text.starts_with("e[")) {
      out += '\x1b';
      text.remove_prefix(text[0] == 'e' ? 1 : 3);
    } else if (const size_t which = std::string_view("nrt").find(text[0]); which != std::string_view::npos) {
      out += std::array{"\n", "", " "}[which];
      text.remove_prefix(1);
    }
  }
}

std::string without_decoration(std::string_view text) {
  std::string out;
  for (bool follows_escape = false; !text.empty();) {
    const bool is_ordinary = is_lower(text[0]) || is_digit(text[0]) || text[0] == '/';
    size_t length = is_ordinary ? 0 : terminal_escape(text, follows_escape);
    follows_escape = length > 0;
    if (!length && !is_ordinary) length = take_link(text, out);
    if (!length && !is_ordinary) length = take_respelling(text, out);
    if (!length) out += text[length++];
    text.remove_prefix(length);
  }
  return out;
}

}  // namespace ldwhy
