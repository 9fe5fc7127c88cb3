#include "commands/matrix/matrix.hpp"

#include <set>

#include "findings/facts/hosts.hpp"
#include "findings/facts/python.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "os/parallel.hpp"
#include "python/wheel_tags.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Installs = std::vector<const Install*>;

struct Cell {
  Target target;
  // Of the plugin's direct dependencies.
  std::set<std::string> used;
  std::set<std::string> unused;
};

Cell judge_file(const std::string& path, const Strings& own_files, const Install& install) {
  const Checker& checker = install.checker;
  const Plan plan = install.plan_for(path, own_files);
  Cell cell{checker.judge(plan, Depth::Full), {}, {}};
  cell.target.path = checker.system().files.to_user_path(path);
  cell.target.against = install.name;
  // Another Python's DLL is only passed over, since the mismatch is reported.
  if (install.has_windows_interpreter())
    std::erase_if(cell.target.findings,
                  [](const Finding& finding) { return finding.message.is(fact::comes_with_interpreter); });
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

Tie tie_of(std::string_view name, const Installs& installs) {
  if (has_hashed_name(name)) return kHashed;
  const auto has_it = [&](const Install* install) { return install->has_library(name); };
  const auto has_whole = [&](const Install* install) {
    return !has_it(install) && install->has_whole_of(name);
  };
  if (is_toolchain_runtime(name) || std::ranges::none_of(installs, has_whole)) return kUntied;
  return std::ranges::any_of(installs, has_it) ? kSplitOffInSome : kSplitOffInNone;
}

std::optional<Finding> flavour_note(const std::string& path, const Strings& own_files,
                                    std::span<const Cell> row, const Installs& installs) {
  const TargetSystem& system = installs[0]->checker.system();
  const Binary& binary = system.open_named(path);
  const std::string plugin = system.files.to_user_path(path);

  Finding note{
      .severity = Severity::Note, .cause = Cause::Requirement, .object = plugin, .root = "flavour " + plugin};
  Strings ties;
  Strings needless;
  for (const std::string_view need : binary.needs()) {
    const std::string name(need);
    const Tie tie = tie_of(name, installs);
    if (tie == kUntied || has(own_files, need, base_name)) continue;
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
  if (target.verdict == Verdict::Loads) {
    const bool lacks_some = std::ranges::any_of(target.findings, [](const Finding& finding) {
      return finding.severity == Severity::Warning && finding.cause == Cause::NotInstalled;
    });
    return lacks_some ? "loads, but for optional parts" : "loads";
  }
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

// The path without the release in libadapter_2.3.1.so, of which a package holds one for each release of its
// host. Empty if it has none.
std::string without_host_release(const std::string& path) {
  const std::string_view prefix = split_at_release(base_name(path)).first;
  return prefix.empty() ? "" : join_path(directory_of(path), prefix);
}

// An installer goes by the tags, whatever the files would do.
std::optional<Finding> refusal_of_wheel(const Plugin& plugin, const Install& install) {
  const Strings releases = install.python_releases();
  if (releases.empty() || plugin.interpreter_tags.empty()) return std::nullopt;
  for (const std::string& tag : plugin.interpreter_tags) {
    if (std::ranges::any_of(releases,
                            [&](const std::string& release) { return InterpreterTag(tag).admits(release); }))
      return std::nullopt;
  }
  return Finding{
      .cause = Cause::PythonMismatch,
      .message = fact::wheel_is_refused(plugin.typed, plugin.interpreter_tags, install.name, releases),
      .object = plugin.typed,
      .remedies = {remedy::use_python({})},
      .root = plugin.typed + ' ' + install.name};
}

// `cells` has one for each judged file.
Target judge_whole(const Plugin& plugin, const PluginFiles& files, const Install& install,
                   const std::vector<const Target*>& cells) {
  Target whole{.path = plugin.typed, .against = install.name};
  std::set<std::string> served;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i]->verdict == Verdict::Loads) served.insert(without_host_release(files.judged[i]));
  }
  const bool has_working_part = !served.empty();
  served.erase("");
  Strings names;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string& path = files.judged[i];
    if (cells[i]->verdict != Verdict::Loads &&
        (served.contains(without_host_release(path)) || install.takes_twin_of(path, files.own)))
      continue;
    names.emplace_back(base_name(path));
    const bool is_optional = has_working_part && cells[i]->verdict != Verdict::Loads &&
                             is_optional_failure(plugin, install, path, *cells[i]);
    if (!is_optional) whole.verdict = std::max(whole.verdict, cells[i]->verdict);
    for (Finding finding : cells[i]->findings) {
      if (is_optional) finding.severity = std::min(finding.severity, Severity::Warning);
      whole.findings.push_back(std::move(finding));
    }
  }
  if (const auto refusal = refusal_of_wheel(plugin, install)) {
    std::erase_if(whole.findings,
                  [](const Finding& finding) { return finding.cause == Cause::PythonMismatch; });
    whole.findings.insert(whole.findings.begin(), *refusal);
    whole.verdict = Verdict::Fails;
  }
  whole.findings.push_back(assumption_note(fact::judged_by_files(plugin.typed, names, files.use_host)));
  whole.findings = consolidate(std::move(whole.findings));
  return whole;
}

std::vector<Target> judge_row(const Plugin& plugin) {
  const PluginFiles files = files_of_plugin(plugin);
  const size_t width = plugin.installs.size();
  std::vector<Cell> cells(files.judged.size() * width);
  parallel_for(cells.size(), [&](size_t i) {
    cells[i] = judge_file(files.judged[i / width], files.own, *plugin.installs[i % width]);
  });
  std::vector<std::vector<const Target*>> columns(width);
  for (size_t i = 0; i < files.judged.size(); ++i) {
    const auto of_file = std::span(cells).subspan(i * width, width);
    const auto note = flavour_note(files.judged[i], files.own, of_file, plugin.installs);
    for (size_t j = 0; j < width; ++j) {
      if (note) of_file[j].target.findings.push_back(*note);
      columns[j].push_back(&of_file[j].target);
    }
  }
  std::vector<Target> row;
  for (size_t j = 0; j < width; ++j) {
    row.push_back(plugin.is_one_file ? *columns[j][0]
                                     : judge_whole(plugin, files, *plugin.installs[j], columns[j]));
    row.back().path = plugin.typed;
  }
  return row;
}

}  // namespace

Report judge_matrix(const std::vector<Plugin>& plugins) {
  std::vector<std::vector<Target>> rows(plugins.size());
  parallel_for(plugins.size(), [&](size_t i) { rows[i] = judge_row(plugins[i]); });

  Strings names(plugins[0].installs.size());
  std::ranges::transform(plugins[0].installs, names.begin(), &Install::name);
  Table table{.rows = {{"plugin"}}, .precedes_findings = true};
  append(table.rows[0], labels_of(names));
  names.resize(plugins.size());
  std::ranges::transform(plugins, names.begin(), &Plugin::typed);
  const Strings labels = labels_of(names);
  Report report;
  for (size_t i = 0; i < plugins.size(); ++i) {
    table.rows.push_back({labels[i]});
    for (Target& cell : rows[i]) {
      table.rows.back().push_back(summary_of(cell));
      report.targets.push_back(std::move(cell));
    }
  }
  report.tables = {std::move(table)};
  return report;
}

}  // namespace ldwhy
