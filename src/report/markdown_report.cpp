#include <span>

#include "report/difference.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

constexpr size_t kCodeBlockWidth = 100;
constexpr size_t kMostFilesListed = 20;

// Longer than any run of backticks in `text`, so that nothing in it can end the code.
std::string fence_for(std::string_view text, size_t shortest) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  return std::string(shortest, '`');
}

std::string code(std::string_view bytes) {
  const std::string text = printable(bytes);
  if (text.empty()) return "";
  const std::string fence = fence_for(text, 1);
  const char* padding = fence.size() > 1 || text.starts_with(' ') ? " " : "";
  return format("{0}{1}{2}{1}{0}", fence, padding, text);
}

bool is_ordinary_word(std::string_view word) {
  const auto is_ordinary = [](char c) {
    return (is_identifier_char(c) && c != '_') || c == '-' || c == '\'';
  };
  return word == "→" || word == "…" || (!word.starts_with('-') && std::ranges::all_of(word, is_ordinary));
}

// Any word that is not plain English is set as code. Backslashes would not do: they stop neither GitHub's
// automatic links nor its mentions and emoji.
std::string prose(std::string_view bytes) {
  Strings words;
  const std::string text = printable(bytes);
  for (const std::string_view word : tokens(text, " ")) {
    const size_t start = word.starts_with('(') ? 1 : 0;
    size_t end = std::max(start, word.find_last_not_of(",.;:)") + 1);
    if (contains(word.substr(start), "(")) end = std::max(end, word.rfind(')') + 1);
    const std::string_view core = word.substr(start, end - start);
    const bool opens_list = words.empty() && start == 0 && end < word.size() && parse_number(core);
    words.push_back(is_ordinary_word(core) && !opens_list
                        ? std::string(word)
                        : format("{}{}{}", word.substr(0, start), code(core), word.substr(end)));
  }
  return join(words, " ");
}

std::string bullets(const Strings& items) {
  return items.empty() ? "" : format("- {}\n\n", join(items, "\n- "));
}

std::string evidence_of(const Finding& finding) {
  Strings items;
  for (const Fact& fact : finding.evidence) items.push_back(prose(words(fact)));
  for (const Location& location : finding.locations) items.push_back("At " + code(place_of(location)));
  Screen screen({.width = kCodeBlockWidth});
  draw_near_misses(screen, finding, "");
  return bullets(items) + (finding.near_misses.empty() ? "" : markdown_code_block(screen.text()));
}

std::string files_of(const FindingGroup& group) {
  if (group.files.empty()) return "";
  Strings items;
  for (const auto& [path, trail] :
       std::span(group.files).first(std::min(group.files.size(), kMostFilesListed)))
    items.push_back(code(path) + (trail.empty() ? "" : ": " + code(trail)));
  if (const size_t rest = group.files.size() - items.size(); rest > 0)
    items.push_back(format("and {} more", rest));
  return format("{}:\n\n{}", affected_heading(group), bullets(items));
}

std::string table_of(const Table& table) {
  std::string text;
  for (const auto& row : table.rows) {
    for (const std::string& cell : row) text += format("| {} ", replace_all(prose(cell), "|", "\\|"));
    text += "|\n";
    if (&row == table.rows.data()) text += join(Strings(row.size(), "|---"), "") + "|\n";
  }
  return text + '\n';
}

std::string section_of(const FindingGroup& group) {
  const Finding& finding = *group.lead;
  const std::string headline =
      format("{}{}: {}\n\n", code(label_of(finding)),
             finding.confidence == Confidence::Likely ? " (likely)" : "", prose(words(finding.message)));
  std::string text = finding.severity == Severity::Note ? headline : "### " + headline;
  if (const std::string trail = trail_of(finding); !trail.empty()) text += code(trail) + "\n\n";
  if (!finding.loader_error.empty()) text += markdown_code_block(printable(finding.loader_error) + '\n');
  text += evidence_of(finding) + files_of(group);
  for (const Remedy& remedy : finding.remedies) {
    text += format("**{}:** {}\n\n", &remedy == finding.remedies.data() ? "Fix" : "Or",
                   prose(words(remedy.advice)));
    if (!remedy.command.empty()) text += markdown_code_block(printable(remedy.command) + '\n', "sh");
  }
  return text;
}

}  // namespace

std::string markdown_code_block(std::string_view text, std::string_view language) {
  return format("{0}{1}\n{2}{0}\n\n", fence_for(text, 3), language, text);
}

std::string render_markdown(const Report& report) {
  const std::vector<FindingGroup> groups = group_findings(report);
  std::string text = format("## ldwhy: {}\n\n", prose(closing_count(report, groups)));
  for (const Table& table : report.tables) text += table_of(table);
  for (const FindingGroup& group : groups) text += section_of(group);
  for (const Target& target : report.targets) {
    if (target.corrected_command.empty()) continue;
    text += format("The corrected command for {}:\n\n", code(target.path)) +
            markdown_code_block(printable(shell_command(target.corrected_command)) + '\n', "sh");
  }
  Strings problems;
  for (const std::string& problem : report.problems) problems.push_back(code(problem));
  if (!problems.empty()) text += "### Not examined\n\n" + bullets(problems);
  const std::string checked = report.targets.size() == 1 ? " on " + code(report.targets[0].path) : "";
  return text + format("Reported by ldwhy {}{}.\n", kVersion, checked);
}

}  // namespace ldwhy
