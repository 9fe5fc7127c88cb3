#include "report/text_report.hpp"

#include "report/difference.hpp"
#include "report/summary.hpp"
#include "report/text_table.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFilesListed = 20;
constexpr size_t kMostLocationsListed = 5;

Ink ink_of(Severity severity) {
  if (severity == Severity::Error) return Ink::Red;
  return severity == Severity::Warning ? Ink::Yellow : Ink::Cyan;
}

void draw_indented(Screen& screen, const Spans& spans) { screen.paragraph({"  "}, spans, {"    "}); }

void draw_headline(Screen& screen, const Finding& finding, const std::string& aside = "") {
  screen.paragraph({""},
                   {{label_of(finding), ink_of(finding.severity)},
                    {finding.confidence == Confidence::Likely ? " (likely)" : "", Ink::Yellow},
                    {": " + finding.message, finding.severity == Severity::Note ? Ink::Plain : Ink::Bold},
                    {aside, Ink::Faint}},
                   {"    "});
}

void draw_evidence(Screen& screen, const Finding& finding) {
  for (const std::string& sentence : finding.evidence) draw_indented(screen, {{sentence}});
  std::vector<std::string> places;
  const std::string said = join(finding.evidence, " ");
  for (const Location& location : finding.locations) {
    if (!contains(said, place_of(location) + " ")) places.push_back(place_of(location));
  }
  if (!places.empty()) draw_indented(screen, {{"at " + list_of(places, kMostLocationsListed), Ink::Faint}});
}

void draw_fixes(Screen& screen, const Finding& finding) {
  for (const Fix& fix : finding.fixes) {
    const Span lead{&fix == finding.fixes.data() ? "  fix: " : "   or: ", Ink::Green};
    if (!fix.advice.empty()) screen.paragraph(lead, {{fix.advice}, {fix.command.empty() ? "" : ":"}});
    if (!fix.command.empty())
      screen.line({fix.advice.empty() ? lead : Span{"         "}, {fix.command, Ink::Cyan}});
  }
}

void draw_affected(Screen& screen, const FindingGroup& group, const std::vector<AffectedFile>& files) {
  screen.line({{format("  {}:", affected_heading(group))}});
  const size_t shown = files.size() > kMostFilesListed + 1 ? kMostFilesListed : files.size();
  for (size_t i = 0; i < shown; ++i) {
    const auto& [path, trail] = files[i];
    screen.paragraph({"    "}, {{path}, {trail.empty() ? "" : format(" ({})", trail), Ink::Faint}},
                     {"      "});
  }
  if (shown < files.size()) {
    screen.paragraph({"    "}, {{format("and {} more, which --format json lists", files.size() - shown)}});
  }
}

void draw_finding(Screen& screen, const FindingGroup& group, const Report& report) {
  const Finding& finding = *group.lead;
  const std::vector<AffectedFile> files = affected_files(group, report);
  screen.gap();
  draw_headline(screen, finding);
  if (files.size() == 1) draw_indented(screen, {{"in ", Ink::Faint}, {files[0].path}});
  if (const std::string trail = trail_of(finding); !trail.empty()) draw_indented(screen, {{trail}});
  if (!finding.loader_error.empty()) draw_indented(screen, {{"loader: " + finding.loader_error, Ink::Faint}});
  screen.gap();
  draw_evidence(screen, finding);
  draw_near_misses(screen, finding, "  ");
  screen.gap();
  if (files.size() > 1) draw_affected(screen, group, files);
  screen.gap();
  draw_fixes(screen, finding);
  screen.gap();
}

void draw_note(Screen& screen, const FindingGroup& group, const Report& report) {
  std::vector<std::string> paths;
  for (const AffectedFile& file : affected_files(group, report)) paths.push_back(file.path);
  const bool is_of_all = paths.empty() || paths.size() >= report.targets.size();
  draw_headline(screen, *group.lead, is_of_all ? "" : format(" ({})", list_of(paths, 1)));
  draw_evidence(screen, *group.lead);
  draw_fixes(screen, *group.lead);
}

void draw_tables(Screen& screen, const Report& report, bool before_findings) {
  for (const Table& table : report.tables) {
    if (table.precedes_findings == before_findings) draw_table(screen, table);
  }
}

void draw_corrected_commands(Screen& screen, const Report& report) {
  for (const Target& target : report.targets) {
    if (target.corrected_command.empty()) continue;
    screen.gap();
    screen.line({{format("The corrected command for {}:", target.path), Ink::Green}});
    screen.line({{"  " + shell_command(target.corrected_command), Ink::Cyan}});
    screen.gap();
  }
}

}  // namespace

void draw_report(Screen& screen, const Report& report) {
  if (report.targets.empty() && !report.problems.empty()) return;
  const std::vector<FindingGroup> groups = group_findings(report);
  draw_tables(screen, report, true);
  for (const FindingGroup& group : groups) {
    (group.lead->severity == Severity::Note ? draw_note : draw_finding)(screen, group, report);
  }
  draw_corrected_commands(screen, report);
  draw_tables(screen, report, false);
  if (!groups.empty() && groups[0].lead->severity != Severity::Note) screen.gap();
  screen.paragraph({""}, {{closing_count(report, groups), all_load(report) ? Ink::Green : Ink::Red}});
}

std::string render_text(const Report& report, const Terminal& terminal) {
  Screen screen(terminal);
  draw_report(screen, report);
  return screen.text();
}

}  // namespace ldwhy
