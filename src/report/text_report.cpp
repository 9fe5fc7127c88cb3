#include "report/build_step.hpp"
#include "report/finding_text.hpp"
#include "report/formats.hpp"
#include "report/sentence.hpp"
#include "report/summary.hpp"
#include "report/text_table.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// A folder of wheels has dozens.
constexpr ptrdiff_t kMostAssumptions = 12;
constexpr size_t kFewAssumptions = 4;

bool is_assumption(const FindingGroup& group) { return group.lead->cause == Cause::Assumption; }

bool is_all_of_packages(const std::vector<FindingGroup>& groups) {
  const auto is_of_packages = [](const FindingGroup& group) {
    return group.lead->is_of_packages && group.lead->package;
  };
  return std::ranges::any_of(groups, is_of_packages) &&
         std::ranges::all_of(groups, [&](const FindingGroup& group) {
           return !is_error(*group.lead) || is_of_packages(group);
         });
}

void draw_apart(Screen& screen, const Table& table) {
  screen.gap();
  draw_table(screen, table);
  screen.gap();
}

// Without `ending`, the last line counts the verdicts.
std::string draw_report(const Report& report, const Terminal& terminal, const Fact& ending) {
  const std::vector<FindingGroup> groups = group_findings(report);
  Screen screen(terminal);
  for (const Table& table : report.tables) {
    if (table.precedes_findings) draw_apart(screen, table);
  }
  const bool is_folded =
      terminal.folds && (is_by_package(report) || report.is_of_import || is_all_of_packages(groups));
  if (is_folded) draw_by_package(screen, groups);
  const bool folds_assumptions =
      terminal.folds && std::ranges::count_if(groups, is_assumption) > kMostAssumptions;
  size_t assumptions = 0;
  for (const FindingGroup& group : groups) {
    if (is_folded || (terminal.folds && group.lead->is_in_baseline)) continue;
    if (folds_assumptions && is_assumption(group) && ++assumptions > kFewAssumptions) continue;
    group.lead->severity == Severity::Note ? draw_note(screen, group, report) : draw_finding(screen, group);
  }
  if (assumptions > kFewAssumptions)
    screen.line(
        {{format("and {} (--all has them)", count_of(assumptions - kFewAssumptions, "more assumption")),
          Ink::Faint}});
  for (const Target& target : report.targets) {
    if (target.corrected_command.empty()) continue;
    screen.gap();
    screen.line({{format("The corrected command for {}:", target.path), Ink::Green}});
    screen.line({{"  " + shell_command(target.corrected_command), Ink::Cyan}});
    screen.gap();
  }
  for (const Table& table : report.tables) {
    if (!table.precedes_findings) draw_apart(screen, table);
  }
  if (!groups.empty() && groups[0].lead->severity != Severity::Note) screen.gap();
  screen.paragraph({""}, {{ending ? words(ending) : closing_count(report, groups),
                           is_well(report) ? Ink::Green : Ink::Red}});
  return screen.text();
}

}  // namespace

std::string render_text(const Report& report, const Terminal& terminal) {
  return report.targets.empty() && !report.problems.empty() ? "" : draw_report(report, terminal, {});
}

std::string render_build_step(const Report& report, const Terminal& terminal, const Fact& ending) {
  return draw_report(report, terminal, ending);
}

}  // namespace ldwhy
