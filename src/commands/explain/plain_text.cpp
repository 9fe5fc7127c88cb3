#include <array>
#include <vector>

#include "commands/explain/log_reading.hpp"
#include "commands/explain/windows_text.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNarrowestWrap = 20;
constexpr size_t kLongestStamp = 60;
constexpr size_t kLinesCompared = 6;

// In `shape`, 9 stands for any digit.
bool starts_like(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::ranges::equal(shape, text.substr(0, shape.size()),
                            [](char wanted, char c) { return wanted == '9' ? is_digit(c) : wanted == c; });
}

bool is_stamp(std::string_view word) {
  constexpr std::array kMarks{">", "|", "│", "┃", "E", "remote:", "##[error]"};
  const size_t dot = std::min(word.find_first_not_of(kDigits), word.size());
  const bool is_seconds = dot > 0 && dot + 4 == word.size() && starts_like(word.substr(dot), ".999");
  return has(kMarks, word) || is_seconds || starts_like(word, "9999-99-99") ||
         starts_like(word, "9999/99/99") || starts_like(word, "99:99:99") || starts_like(word, "#9");
}

// The length of a time, a step's number, a rank or a container's name at the start of a line, or 0.
size_t stamp_length(std::string_view line) {
  line = line.substr(0, kLongestStamp);
  const size_t space = line.find(' ');
  if (space == std::string_view::npos) return 0;
  if (is_stamp(line.substr(0, space))) return space;
  if (const size_t end = line.find(']'); line.starts_with('[') && end != std::string_view::npos) {
    const std::string_view inside = line.substr(0, end);
    if (!contains(inside, "'") && !contains(inside, "abi:") && !contains(inside, "WinError"))
      return end + (line.substr(end).starts_with("]:") ? 2 : 1);
  }
  const size_t next = line.find_first_not_of(' ', space);
  return next != std::string_view::npos && line.substr(next).starts_with("| ") ? next + 1 : 0;
}

std::string_view without_stamps(std::string_view line) {
  line = trim(line);
  while (const size_t length = stamp_length(line)) line = trim(line.substr(length));
  return line.ends_with("│") ? trim(line.substr(0, line.size() - std::string_view("│").size())) : line;
}

// A rule, or a heading such as pytest's `---- Captured stderr ----`, fills its line and is no part of a word.
std::string_view without_rule(std::string_view line) {
  constexpr size_t kShortestRule = 4;
  for (const std::string_view stroke : {"-", "_", "#", "~", "+", "─", "━", "═"}) {
    std::string_view rest = line;
    while (rest.ends_with(stroke)) rest.remove_suffix(stroke.size());
    if (line.size() - rest.size() >= kShortestRule * stroke.size() && (rest.empty() || rest.ends_with(' ')))
      return trim(rest);
  }
  return line;
}

uint32_t width_of(std::string_view line) {
  return static_cast<uint32_t>(std::ranges::count_if(line, [](char c) { return (c & 0xc0) != 0x80; }));
}

struct LineEnd {
  uint32_t offset;
  uint32_t width;  // 0 if the line ends in a space, so that no word is broken there.
};

// A line is taken to be full if none nearby is wider, and another is as wide or the width is a usual one.
bool is_full(const std::vector<LineEnd>& ends, size_t index) {
  constexpr std::array kUsualWidths{70U, 72U, 76U, 78U, 79U, 80U, 100U, 120U, 132U};
  const uint32_t width = ends[index].width;
  if (width < kNarrowestWrap || index + 1 == ends.size() || ends[index + 1].width > width) return false;
  bool has_twin = false;
  bool has_wider = false;
  for (size_t i = index - std::min(index, kLinesCompared); i < std::min(ends.size(), index + kLinesCompared);
       ++i) {
    has_twin = has_twin || (i != index && ends[i].width == width);
    has_wider = has_wider || ends[i].width > width;
  }
  const bool is_usual = has(kUsualWidths, width);
  return has_wider ? has_twin && is_usual : has_twin || is_usual;
}

// As Java, Node and .NET print them.
bool is_stack_frame(std::string_view line) { return line.starts_with("at ") && has(line, '('); }

template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    visit(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace

std::string plain_text(std::string_view bytes) {
  std::string out;
  std::vector<LineEnd> ends;
  PathRespeller paths;
  for_each_line(without_byte_order_mark(bytes), [&](std::string_view typed) {
    while (typed.ends_with('\r')) typed.remove_suffix(1);
    const std::string text = without_decoration(without_backslashes(paths.respell(typed))) + '\n';
    for_each_line(text, [&](std::string_view line) {
      const std::string_view bare = without_stamps(line);
      const std::string_view content = without_rule(bare);
      if (content.empty() && out.ends_with("\n\n")) return;
      out += content;
      const bool is_padded = line.ends_with(' ') || line.ends_with("  │") || content != bare;
      ends.push_back({static_cast<uint32_t>(out.size()), is_padded ? 0 : width_of(line)});
      out += '\n';
    });
  });
  for (size_t i = 0; i < ends.size(); ++i) {
    // dyld gives each of these a line of its own.
    const std::string_view rest = std::string_view(out).substr(ends[i].offset + 1);
    const std::string_view next = rest.substr(0, rest.find('\n'));
    const bool precedes_label =
        starts_with_any(next, {"Expected ", "Referenced from:", "Reason:"}) || is_stack_frame(next);
    if (is_full(ends, i) && !precedes_label) out[ends[i].offset] = kWrap;
  }
  return out;
}

}  // namespace ldwhy
