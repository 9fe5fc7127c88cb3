#include <array>
#include <span>

#include "report/difference.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFilesListed = 20;
constexpr size_t kMostLocationsListed = 5;
constexpr std::array kInkOfSeverity{Ink::Cyan, Ink::Yellow, Ink::Red};

void draw_indented(Screen& screen, const Spans& spans) { screen.paragraph({"  "}, spans, {"    "}); }

void draw_headline(Screen& screen, const Finding& finding, const std::string& aside = "") {
  screen.paragraph(
      {""},
      {{label_of(finding), kInkOfSeverity.at(static_cast<size_t>(finding.severity))},
       {finding.confidence == Confidence::Likely ? " (likely)" : "", Ink::Yellow},
       {": " + words(finding.message), finding.severity == Severity::Note ? Ink::Plain : Ink::Bold},
       {aside, Ink::Faint}},
      {"    "});
}

bool mentions(const Facts& facts, const Location& location) {
  return std::ranges::any_of(facts, [&](const Fact& fact) {
    return fact && std::ranges::any_of(fact.arguments(), [&](const FactArgument& argument) {
             if (const auto* inner = std::get_if<Facts>(&argument)) return mentions(*inner, location);
             const auto* file = std::get_if<File>(&argument);
             return file && file->path == location.file &&
                    has(fact.arguments(), FactArgument(Number(location.line)));
           });
  });
}

void draw_evidence(Screen& screen, const Finding& finding) {
  for (const Fact& fact : finding.evidence) draw_indented(screen, {{words(fact)}});
  Strings places;
  for (const Location& location : finding.locations) {
    if (!mentions(finding.evidence, location)) places.push_back(place_of(location));
  }
  if (!places.empty()) draw_indented(screen, {{"at " + list_of(places, kMostLocationsListed), Ink::Faint}});
}

void draw_remedies(Screen& screen, const Finding& finding) {
  for (const Remedy& remedy : finding.remedies) {
    const Span lead{&remedy == finding.remedies.data() ? "  fix: " : "   or: ", Ink::Green};
    const std::string advice = words(remedy.advice);
    if (!advice.empty()) screen.paragraph(lead, {{advice}, {remedy.command.empty() ? "" : ":"}}, {"       "});
    if (!remedy.command.empty())
      screen.line({advice.empty() ? lead : Span{"         "}, {remedy.command, Ink::Cyan}});
  }
}

void draw_affected(Screen& screen, const FindingGroup& group) {
  screen.line({{format("  {}:", affected_heading(group))}});
  const size_t count = group.files.size();
  const size_t shown = count > kMostFilesListed + 1 ? kMostFilesListed : count;
  for (const auto& [path, trail] : std::span(group.files).first(shown)) {
    screen.paragraph({"    "}, {{path}, {trail.empty() ? "" : format(" ({})", trail), Ink::Faint}},
                     {"      "});
  }
  if (shown < count)
    screen.paragraph({"    "}, {{format("and {} more, which --format json lists", count - shown)}}, {"    "});
}

void draw_finding(Screen& screen, const FindingGroup& group) {
  const Finding& finding = *group.lead;
  screen.gap();
  draw_headline(screen, finding);
  if (group.files.size() == 1) draw_indented(screen, {{"in ", Ink::Faint}, {group.files[0].path}});
  if (const std::string trail = trail_of(finding); !trail.empty()) draw_indented(screen, {{trail}});
  if (!finding.loader_error.empty()) draw_indented(screen, {{"loader: " + finding.loader_error, Ink::Faint}});
  screen.gap();
  draw_evidence(screen, finding);
  draw_near_misses(screen, finding, "  ");
  screen.gap();
  if (group.files.size() > 1) draw_affected(screen, group);
  screen.gap();
  draw_remedies(screen, finding);
  screen.gap();
}

void draw_note(Screen& screen, const FindingGroup& group, const Report& report) {
  Strings paths;
  for (const AffectedFile& file : group.files) paths.push_back(file.path);
  const bool is_of_all = paths.empty() || paths.size() >= report.targets.size();
  draw_headline(screen, *group.lead, is_of_all ? "" : format(" ({})", list_of(paths, 1)));
  draw_evidence(screen, *group.lead);
  draw_remedies(screen, *group.lead);
}

void draw_table(Screen& screen, const Table& table) {
  std::vector<size_t> widths;
  for (const auto& row : table.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(printable(row[i])));
  }
  screen.gap();
  for (const auto& row : table.rows) {
    Spans spans;
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0) spans.push_back({std::string(widths[i - 1] + 2 - columns_of(printable(row[i - 1])), ' ')});
      spans.push_back({row[i], &row == table.rows.data() ? Ink::Bold : Ink::Plain});
    }
    screen.line(spans);
  }
  screen.gap();
}

}  // namespace

std::string render_text(const Report& report, const Terminal& terminal) {
  if (report.targets.empty() && !report.problems.empty()) return "";
  const std::vector<FindingGroup> groups = group_findings(report);
  Screen screen(terminal);
  for (const Table& table : report.tables) {
    if (table.precedes_findings) draw_table(screen, table);
  }
  for (const FindingGroup& group : groups)
    group.lead->severity == Severity::Note ? draw_note(screen, group, report) : draw_finding(screen, group);
  for (const Target& target : report.targets) {
    if (target.corrected_command.empty()) continue;
    screen.gap();
    screen.line({{format("The corrected command for {}:", target.path), Ink::Green}});
    screen.line({{"  " + shell_command(target.corrected_command), Ink::Cyan}});
    screen.gap();
  }
  for (const Table& table : report.tables) {
    if (!table.precedes_findings) draw_table(screen, table);
  }
  if (!groups.empty() && groups[0].lead->severity != Severity::Note) screen.gap();
  screen.paragraph({""}, {{closing_count(report, groups), all_load(report) ? Ink::Green : Ink::Red}});
  return screen.text();
}

}  // namespace ldwhy
