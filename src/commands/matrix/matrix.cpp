#include "commands/matrix/matrix.hpp"

#include <set>

#include "findings/facts/hosts.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "os/parallel.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

struct Cell {
  Target target;
  // Of the plugin's direct dependencies.
  std::set<std::string> used;
  std::set<std::string> unused;
};

Cell judge_cell(const std::string& typed, const Install& install) {
  const Checker& checker = install.checker;
  const std::string path = checker.system().files.from_user_path(typed);
  const Plan plan = install.plan_for(path);
  Cell cell{checker.judge(plan, Depth::Full), {}, {}};
  cell.target.path = typed;
  cell.target.against = install.name;
  for (const Finding& finding : cell.target.findings) {
    if (finding.cause == Cause::Overlinked && !finding.missing.empty()) cell.unused.insert(finding.missing);
  }
  const auto process = simulate(checker.system(), plan.scenario);
  if (!process->loader || !process->target) return cell;
  const bool is_whole = cell.target.verdict == Verdict::Loads;
  for (const Request* request : process->target->requests) {
    if (request->object && process->supplies(*request->object, *process->target)) {
      cell.used.insert(request->name);
    } else if (request->object && is_whole) {
      cell.unused.insert(request->name);
    }
  }
  return cell;
}

// Why a dependency belongs to one flavour of the host.
enum Tie : uint8_t { kUntied, kHashed, kSplitOffInSome, kSplitOffInNone };

Tie tie_of(std::string_view name, const std::deque<Install>& installs) {
  if (has_hashed_name(name)) return kHashed;
  const auto has_it = [&](const Install& install) { return install.has_library(name); };
  const auto has_whole = [&](const Install& install) {
    return !has_it(install) && install.has_whole_of(name);
  };
  if (is_toolchain_runtime(name) || std::ranges::none_of(installs, has_whole)) return kUntied;
  return std::ranges::any_of(installs, has_it) ? kSplitOffInSome : kSplitOffInNone;
}

std::optional<Finding> flavour_note(const std::string& plugin, std::span<const Cell> row,
                                    const std::deque<Install>& installs) {
  const TargetSystem& system = installs[0].checker.system();
  const Binary& binary = system.open_named(system.files.from_user_path(plugin));

  Finding note{
      .severity = Severity::Note, .cause = Cause::Requirement, .object = plugin, .root = "flavour " + plugin};
  Strings ties;
  Strings needless;
  for (const std::string_view need : binary.needs()) {
    const std::string name(need);
    const Tie tie = tie_of(name, installs);
    if (tie == kUntied) continue;
    const bool is_used = std::ranges::any_of(row, [&](const Cell& cell) { return cell.used.contains(name); });
    const bool is_unused =
        !is_used && std::ranges::any_of(row, [&](const Cell& cell) { return cell.unused.contains(name); });
    ties.push_back(name);
    if (is_unused) needless.push_back(name);
    note.add(fact::marks_flavour(name, tie, is_used, is_unused));
  }
  if (ties.empty()) return std::nullopt;
  note.message = fact::is_tied_to_flavour(plugin, ties);
  if (!needless.empty()) note.add(remedy::link_by_name(needless));
  return note;
}

std::string summary_of(const Target& target) {
  if (target.verdict == Verdict::Loads) return "loads";
  Strings parts;
  std::set<std::string_view> symbols;
  for (const Finding& finding : target.findings) {
    if (finding.severity != Severity::Error) continue;
    if (!finding.missing.empty()) {
      add_once(parts, "no " + finding.missing);
    } else if (finding.symbols.empty()) {
      add_once(parts, info_of(finding.cause).name);
    } else {
      for (const SymbolName& symbol : finding.symbols) symbols.insert(symbol.name);
    }
  }
  if (!symbols.empty()) parts.push_back(count_of(symbols.size(), "missing symbol"));
  return list_of(parts, 1);
}

// File names alone, unless two would look alike.
Strings labels_of(const Strings& paths) {
  Strings labels;
  for (const std::string& path : paths) add_once(labels, base_name(without_trailing_slashes(path)));
  return labels.size() == paths.size() ? labels : paths;
}

}  // namespace

Report judge_matrix(const Strings& plugins, const std::deque<Install>& installs) {
  const size_t width = installs.size();
  std::vector<Cell> cells(plugins.size() * width);
  parallel_for(cells.size(),
               [&](size_t i) { cells[i] = judge_cell(plugins[i / width], installs[i % width]); });

  Strings names(width);
  std::ranges::transform(installs, names.begin(), &Install::name);
  Table table{.rows = {{"plugin"}}, .precedes_findings = true};
  append(table.rows[0], labels_of(names));
  Report report;
  const Strings labels = labels_of(plugins);
  for (size_t i = 0; i < plugins.size(); ++i) {
    const auto row = std::span(cells).subspan(i * width, width);
    const auto note = flavour_note(plugins[i], row, installs);
    table.rows.push_back({labels[i]});
    for (Cell& cell : row) {
      table.rows.back().push_back(summary_of(cell.target));
      if (note) cell.target.findings.push_back(*note);
      report.targets.push_back(std::move(cell.target));
    }
  }
  report.tables = {std::move(table)};
  return report;
}

}  // namespace ldwhy
