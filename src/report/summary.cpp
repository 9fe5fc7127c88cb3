#include "report/summary.hpp"

#include <map>
#include <set>

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

constexpr size_t kSymbolsNamed = 3;
constexpr size_t kLongestDeclaration = 70;

// Without a root, only findings that say the same of the same file are one.
std::vector<std::string> identity_of(const Finding& finding) {
  if (!finding.root.empty()) return {label_of(finding), finding.root};
  std::vector<std::string> identity{label_of(finding), finding.message, finding.object, finding.missing,
                                    finding.loader_error};
  for (const SymbolName& symbol : finding.symbols) identity.push_back(symbol.name);
  for (const Location& location : finding.locations) identity.push_back(place_of(location));
  return identity;
}

// Proven, with the most evidence, and nearest to the file at fault.
auto merit_of(const Finding& finding) {
  return std::tuple(finding.confidence == Confidence::Proven, finding.evidence.size(),
                    -std::ssize(finding.chain));
}

std::string brief_name(const SymbolName& symbol) {
  std::string name = is_mangled(symbol.name)    ? readable(symbol.name)
                     : symbol.demangled.empty() ? symbol.name
                                                : symbol.demangled;
  if (name.size() > kLongestDeclaration && name.find('(') != std::string::npos && is_mangled(symbol.name)) {
    name = qualified_name(symbol.name) + "(…)";
  }
  return symbol.version.empty() ? name : format("{}@{}", name, symbol.version);
}

bool fails_alike(const Finding& one, const Finding& other) {
  return one.object == other.object && one.missing == other.missing &&
         std::ranges::equal(one.symbols, other.symbols, {}, &SymbolName::name, &SymbolName::name);
}

size_t count_verdicts(const Report& report, Verdict verdict) {
  return static_cast<size_t>(std::ranges::count(report.targets, verdict, &Target::verdict));
}

std::string load_count(const Report& report) {
  const size_t total = report.targets.size();
  if (total == 0) return "no programs or shared libraries found";
  const size_t failing = count_verdicts(report, Verdict::Fails);
  const size_t on_call = count_verdicts(report, Verdict::FailsOnCall);
  const std::string files = count_of(total, report.targets[0].against.empty() ? "file" : "combination");
  constexpr std::string_view kOnCall = "will load but fail when a missing function is called";
  if (failing > 0 && on_call > 0) {
    return format("{} of {} will not load, and {} {}", failing, files, on_call, kOnCall);
  }
  if (failing > 0) return format("{} of {} will not load", failing, files);
  if (on_call > 0) return format("{} of {} {}", on_call, files, kOnCall);
  return total == 1 ? format("{} will load", report.targets[0].path) : format("all {} will load", files);
}

std::string verdict_count(const Report& report) {
  const size_t total = report.targets.size();
  if (total == 0 && !report.problems.empty()) return "nothing checked";
  const size_t failing = total - count_verdicts(report, Verdict::Loads);
  switch (report.question) {
    case Question::Links:
      if (total == 1) return failing > 0 ? "the link will fail under -z defs" : "the link will succeed";
      return failing > 0 ? format("{} of {} will fail under -z defs", failing, count_of(total, "link"))
                         : format("all {} will succeed", count_of(total, "link"));
    case Question::Runs: return failing > 0 ? "it failed" : "no load stopped it";
    case Question::Ports:
      return failing > 0
                 ? format("{} of {} will not compile for the target", failing, count_of(total, "file"))
                 : format("{} will compile for the target", count_of(total, "file"));
    case Question::Explains: return format("{} found in the text", count_of(total, "error"));
    default: return load_count(report);
  }
}

bool fails_for_ignored_causes(const Target& target) {
  return target.verdict != Verdict::Loads && !has_error(target.findings);
}

}  // namespace

std::vector<FindingGroup> group_findings(const Report& report) {
  std::vector<FindingGroup> groups;
  std::map<std::vector<std::string>, size_t> positions;
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      const auto [entry, is_new] = positions.try_emplace(identity_of(finding), groups.size());
      if (is_new) groups.push_back({&finding});
      FindingGroup& group = groups[entry->second];
      group.occurrences.push_back({&target, &finding});
      if (merit_of(finding) > merit_of(*group.lead)) group.lead = &finding;
    }
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const FindingGroup& group) { return group.lead->severity; });
  return groups;
}

std::vector<AffectedFile> affected_files(const FindingGroup& group, const Report& report) {
  std::vector<AffectedFile> files;
  if (report.targets.size() == 1 && group.occurrences.size() == 1) return files;
  for (const auto& [target, finding] : group.occurrences) {
    AffectedFile file{title_of(*target), fails_alike(*finding, *group.lead) ? "" : trail_of(*finding)};
    if (files.empty() || files.back() != file) files.push_back(std::move(file));
  }
  return files;
}

std::string affected_heading(const FindingGroup& group) {
  std::set<const Target*> targets;
  for (const Occurrence& occurrence : group.occurrences) targets.insert(occurrence.target);
  return format("It {} {}", group.lead->severity == Severity::Error ? "breaks" : "concerns",
                count_of(targets.size(), "file"));
}

std::string title_of(const Target& target) {
  return target.against.empty() ? target.path : format("{} against {}", target.path, target.against);
}

std::string label_of(const Finding& finding) {
  return format("{}[{}]", name_of(finding.severity), info_of(finding.cause).name);
}

std::string symbols_in_brief(const Finding& finding) {
  const size_t count = finding.symbols.size();
  if (count == 0) return "";
  std::vector<std::string> names;
  const size_t shown = count > kSymbolsNamed + 1 ? kSymbolsNamed : count;
  for (size_t i = 0; i < shown; ++i) add_once(names, brief_name(finding.symbols[i]));
  if (shown < count) names.emplace_back("…");
  const bool are_undefined =
      finding.severity == Severity::Error && finding.missing.empty() && finding.cause != Cause::StaticTls;
  return format("{}: {}", count_of(count, are_undefined ? "undefined symbol" : "symbol"), join(names, ", "));
}

std::string trail_of(const Finding& finding) {
  std::vector<std::string> steps;
  steps.reserve(finding.chain.size() + 2);
  for (const std::string& path : finding.chain) steps.emplace_back(base_name(path));
  if (steps.empty() && !finding.object.empty()) steps.emplace_back(base_name(finding.object));
  const std::string symbols = symbols_in_brief(finding);
  if (!finding.missing.empty()) {
    steps.push_back(symbols.empty() ? finding.missing : format("{}, for {}", finding.missing, symbols));
  } else if (!symbols.empty()) {
    steps.push_back(symbols);
  } else if (steps.size() == 1) {
    return "";
  }
  return join(steps, " → ");
}

std::string place_of(const Location& location) {
  return location.line > 0 ? format("{}:{}", location.file, location.line) : location.file;
}

std::string closing_count(const Report& report, const std::vector<FindingGroup>& groups) {
  std::string count = verdict_count(report);
  if (const auto ignored = std::ranges::count_if(report.targets, fails_for_ignored_causes); ignored > 0) {
    count += format(" ({} ignored)", ignored);
  }
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    const auto found =
        std::ranges::count(groups, severity, [](const FindingGroup& group) { return group.lead->severity; });
    // An error goes without saying where something fails.
    if (found > 0 && (severity == Severity::Warning || all_load(report)))
      count += "; " + count_of(static_cast<size_t>(found), name_of(severity));
  }
  if (!report.problems.empty()) {
    count += format("; {} could not be examined", count_of(report.problems.size(), "input"));
  }
  return count;
}

bool all_load(const Report& report) {
  return count_verdicts(report, Verdict::Loads) == report.targets.size();
}

}  // namespace ldwhy
