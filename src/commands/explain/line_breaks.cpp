#include "commands/explain/log_reading.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kReach = 600;
constexpr std::string_view kBreaks = "\n\v";
constexpr std::string_view kSeparators = " \n\v':,;()[]{}<>=|*";

struct Place {
  std::string_view before;
  std::string_view name;  // With its breaks.
  std::string_view after;
};

// The last place where the name stands by itself, and starts before `end`.
std::optional<Place> locate(std::string_view name, std::string_view text, size_t end) {
  for (size_t start = end; start-- > 0;) {
    if (text[start] != name[0] ||
        (start > 0 && is_identifier_char(text[start - 1]) && !text.substr(0, start).ends_with("-l")))
      continue;
    size_t at = start;
    size_t matched = 0;
    for (; at < text.size() && matched < name.size(); ++at) {
      if (has(kBreaks, text[at])) continue;
      if (text[at] != name[matched]) break;
      ++matched;
    }
    if (matched == name.size() && (at == text.size() || !is_identifier_char(text[at])))
      return Place{text.substr(0, start), text.substr(start, at - start), text.substr(at)};
  }
  return std::nullopt;
}

std::string joined(std::string_view text) { return replace_all(replace_all(text, "\n", ""), "\v", ""); }

// The end of a line, from where a path seems to start in its last clause. Empty if none does.
std::string_view start_of_path(std::string_view line) {
  line.remove_prefix(line.find_last_of(kBreaks) + 1);
  line.remove_prefix(line.find_last_of("':,;()[]=") + 1);
  const std::vector<std::string_view> words = tokens(line);
  const auto first = std::ranges::find_if(words, has_slash);
  if (first != words.end()) return line.substr(static_cast<size_t>(first->data() - line.data()));
  return words.size() == 1 && words[0].starts_with("lib") && !contains(words[0], ".so") ? words[0] : "";
}

// Whether a line that starts with `piece` looks like the rest of a name, and not like the next output.
bool may_go_on(std::string_view name, std::string_view piece, std::string_view rest) {
  if (matches_any_glob(
          "aborted killed terminated done exit exiting fail failed failure ok error stderr stdout "
          "traceback",
          lowercase(piece)))
    return false;
  const bool ends_message = rest.empty() || has(std::string_view("\n\v,')]"), rest[0]) ||
                            rest.starts_with(" (") || rest.starts_with(": No such");
  return ends_message || name.ends_with('_') || (contains(piece, "_") && rest.starts_with(' '));
}

}  // namespace

std::vector<OtherReading> other_readings(const PastedError& error, std::string_view text, size_t start,
                                         size_t end) {
  const size_t first = start - std::min(start, kReach);
  const std::string_view window = text.substr(first, end + kReach - first);
  std::vector<OtherReading> readings;
  for (const auto field : {&PastedError::symbol, &PastedError::version, &PastedError::library,
                           &PastedError::object, &PastedError::program}) {
    const std::string& name = error.*field;
    const bool is_path = field != &PastedError::symbol && field != &PastedError::version;
    // A C++ name shows where it ends.
    if (name.empty() || (is_mangled(name) && !is_cut_short(name))) continue;
    const std::optional<Place> place = locate(name, window, end - first);
    if (!place) continue;
    const auto offer = [&](std::string other, bool is_plausible = true) {
      readings.push_back({field, std::move(other), is_plausible});
    };
    const auto [before, raw, after] = *place;
    const bool ends_message = before.size() + raw.size() >= end - first;
    const bool starts_message = is_path && before.size() <= start - first;

    for (size_t at = raw.find_first_of(kBreaks); at != kNowhere; at = raw.find_first_of(kBreaks, at + 1)) {
      const std::string head = joined(raw.substr(0, at));
      const std::string tail = joined(raw.substr(at));
      if (is_path ? has_slash(head) : contains(name, "(")) offer((head + ' ') += tail);
      if (ends_message) offer(head);
      if (starts_message) offer(tail, raw[at] == '\n');
    }
    if (ends_message && !after.empty() && has(kBreaks, after[0])) {
      const std::string_view piece = after.substr(1, after.find_first_of(kSeparators, 1) - 1);
      if (!piece.empty() && (is_path || !has_slash(piece)))
        offer(name + std::string(piece), may_go_on(name, piece, after.substr(1 + piece.size())));
    }
    if (is_path && !before.empty() && !name.starts_with("./")) {
      const bool is_broken = has(kBreaks, before.back());
      const std::string head(start_of_path(before.substr(0, before.size() - 1)));
      // A shell's prompt shows the program that the next line names.
      if (head.empty() || contains(head, name)) continue;
      // A path that is whole by itself hardly goes on from the last word of a command.
      const std::string_view lead = before.substr(0, before.rfind(head));
      const bool follows_word = lead.ends_with(' ') && !lead.ends_with(": ");
      if (is_broken) offer(head + name, !is_absolute(name) || !follows_word);
      if (!is_absolute(name) && (is_broken ? has_slash(head) : before.back() == ' ' && has_slash(name)))
        offer((head + ' ') += name);
    }
  }
  return readings;
}

}  // namespace ldwhy
