#include "report/summary.hpp"

#include <map>
#include <set>

#include "findings/facts/copied_data.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

constexpr size_t kSymbolsNamed = 3;
constexpr size_t kLongestDeclaration = 70;

// Without a root, only findings that say the same of the same file are one. A note may be about no file.
Strings identity_of(const Finding& finding, const Target& target) {
  if (!finding.root.empty()) return {label_of(finding), finding.root, finding.is_in_baseline ? "known" : ""};
  const bool is_of_target = finding.object.empty() && finding.severity != Severity::Note;
  Strings identity{label_of(finding), words(finding.message), is_of_target ? target.path : finding.object,
                   finding.missing, finding.loader_error};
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
  std::string name = is_mangled(symbol.name) ? readable(symbol.name) : symbol.name;
  if (name.size() > kLongestDeclaration && contains(name, "(") && is_mangled(symbol.name))
    name = qualified_name(symbol.name) + "(…)";
  return symbol.version.empty() ? name : format("{}@{}", name, symbol.version);
}

void list_affected_files(FindingGroup& group) {
  const Finding& lead = *group.lead;
  for (const auto& [target, finding] : group.occurrences) {
    const bool fails_alike =
        finding->object == lead.object && finding->missing == lead.missing &&
        std::ranges::equal(finding->symbols, lead.symbols, {}, &SymbolName::name, &SymbolName::name);
    const AffectedFile file{title_of(*target), fails_alike ? "" : trail_of(*finding)};
    if (group.files.empty() || group.files.back() != file) group.files.push_back(file);
  }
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
  const bool misreads = std::ranges::any_of(report.targets, [](const Target& target) {
    return target.verdict == Verdict::FailsOnCall && std::ranges::any_of(target.findings, is_of_copied_data);
  });
  const std::string_view fate = misreads ? "will load but crash or go wrong later"
                                         : "will load but fail when a missing function is called";
  if (failing > 0)
    return format("{} of {} will not load{}", failing, files,
                  on_call > 0 ? format(", and {} {}", on_call, fate) : "");
  if (on_call > 0) return format("{} of {} {}", on_call, files, fate);
  return total == 1 ? format("{} will load", report.targets[0].path) : format("all {} will load", files);
}

bool is_excused(const Target& target) {
  return target.verdict != Verdict::Loads && !has_error(target.findings) &&
         has(target.findings, true, &Finding::is_optional);
}

bool stops_load(const Finding& finding) { return is_error(finding) && !is_of_gpu(finding); }

bool breaks_whole_package(const Finding& finding) {
  return std::ranges::any_of(finding.modules, [](const std::string& module) { return !has(module, '.'); });
}

std::string package_count(const Report& report) {
  std::set<std::string> all;
  std::set<std::string> broken;
  size_t others = 0;
  std::set<std::string> unimportable;
  for (const Target& target : report.targets) {
    if (target.package) all.insert(target.package->manifest);
    if (target.package && std::ranges::any_of(target.findings, breaks_whole_package))
      unimportable.insert(target.package->manifest);
    if (std::ranges::none_of(target.findings, stops_load)) continue;
    if (!target.package) {
      ++others;
      continue;
    }
    broken.insert(target.package->manifest);
  }
  const bool are_imports = std::ranges::includes(unimportable, broken);
  const std::string packages = count_of(all.size(), "package") + " with native code";
  const std::string rest = others == 0 ? "" : format("; {} will not load", count_of(others, "other file"));
  if (broken.empty()) return format("{}{} will load{}", all.size() > 1 ? "all " : "", packages, rest);
  const char* fate = are_imports ? "cannot be imported" : "will not load in full";
  return format("{} of {} {}{}", broken.size(), packages, fate, rest);
}

std::string verdict_count(const Report& report) {
  const size_t total = report.targets.size() - count_verdicts(report, Verdict::NotExamined);
  if (total == 0 && !report.problems.empty())
    return report.targets.empty() ? "nothing checked" : "nothing checked in full";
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
    default: return is_by_package(report) ? package_count(report) : load_count(report);
  }
}

}  // namespace

std::vector<FindingGroup> group_findings(const Report& report) {
  std::vector<FindingGroup> groups;
  std::map<Strings, size_t> positions;
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      const auto [entry, is_new] = positions.try_emplace(identity_of(finding, target), groups.size());
      if (is_new) groups.push_back({&finding});
      FindingGroup& group = groups[entry->second];
      group.occurrences.push_back({&target, &finding});
      if (merit_of(finding) > merit_of(*group.lead)) group.lead = &finding;
    }
  }
  for (FindingGroup& group : groups) {
    if (report.targets.size() > 1 || group.occurrences.size() > 1) list_affected_files(group);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const FindingGroup& group) { return group.lead->severity; });
  std::set<std::pair<Cause, std::string_view>> errors;
  for (FindingGroup& group : groups) {
    const Finding& lead = *group.lead;
    if (is_error(lead)) errors.emplace(lead.cause, lead.root);
    group.is_part_of_error =
        !is_error(lead) && lead.package && !lead.root.empty() && errors.contains({lead.cause, lead.root});
  }
  return groups;
}

bool is_of_gpu(const Finding& finding) {
  return finding.cause == Cause::GpuArchitecture || finding.cause == Cause::GpuDriver;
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
  Strings names;
  const size_t shown = count > kSymbolsNamed + 1 ? kSymbolsNamed : count;
  for (size_t i = 0; i < shown; ++i) add_once(names, brief_name(finding.symbols[i]));
  if (shown < count) names.emplace_back("…");
  const bool are_undefined = finding.severity == Severity::Error && finding.missing.empty() &&
                             finding.cause != Cause::StaticTls && !is_of_copied_data(finding);
  return format("{}: {}", count_of(count, are_undefined ? "undefined symbol" : "symbol"), join(names, ", "));
}

std::string trail_of(const Finding& finding) {
  Strings steps;
  for (const std::string& path : finding.chain) steps.emplace_back(base_name(path));
  if (steps.empty() && !finding.object.empty()) steps.emplace_back(base_name(finding.object));
  const std::string symbols = symbols_in_brief(finding);
  const char* link = finding.missing.empty() || symbols.empty() ? "" : ", for ";
  const std::string lacked = finding.missing + link + symbols;
  if (!lacked.empty()) steps.push_back(lacked);
  return steps.size() == 1 && lacked.empty() ? "" : join(steps, " → ");
}

std::string place_of(const Location& location) {
  return location.line > 0 ? format("{}:{}", location.file, location.line) : location.file;
}

std::string closing_count(const Report& report, const std::vector<FindingGroup>& groups) {
  std::string count = verdict_count(report);
  const auto ignored = std::ranges::count_if(report.targets, [](const Target& target) {
    return target.verdict != Verdict::Loads && target.verdict != Verdict::NotExamined &&
           !has_error(target.findings) && !is_excused(target);
  });
  if (ignored > 0)
    count += format(" ({} ignored)", is_by_package(report) ? count_of(static_cast<size_t>(ignored), "file")
                                                           : std::to_string(ignored));
  if (const auto optional = std::ranges::count_if(report.targets, is_excused);
      optional > 0 && !is_by_package(report))
    count += format(" ({} optional)", optional);
  const bool has_gpu_error =
      report.question == Question::Loads && std::ranges::any_of(groups, [](const FindingGroup& group) {
        return is_error(*group.lead) && is_of_gpu(*group.lead);
      });
  if (has_gpu_error)
    count += report.targets.size() == 1 && report.targets[0].verdict == Verdict::Loads
                 ? ", but not run on the GPU"
                 : "; not all will run on the GPU";
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    const auto found = std::ranges::count_if(groups, [&](const FindingGroup& group) {
      return group.lead->severity == severity && !group.lead->is_optional && !group.lead->is_in_baseline &&
             !group.is_part_of_error;
    });
    // An error goes without saying where something fails.
    if (found > 0 && (severity == Severity::Warning || all_load(report) || has_gpu_error))
      count += "; " + count_of(static_cast<size_t>(found), name_of(severity));
  }
  if (const auto known =
          std::ranges::count_if(groups, [](const FindingGroup& group) { return group.lead->is_in_baseline; }))
    count += format("; {} in the baseline", count_of(static_cast<size_t>(known), "finding"));
  if (!report.problems.empty()) {
    count += format("; {} could not be examined", count_of(report.problems.size(), "input"));
  }
  return count;
}

bool is_well(const Report& report) {
  return std::ranges::all_of(report.targets, [](const Target& target) {
    const auto stops_gpu = [](const Finding& finding) { return is_error(finding) && is_of_gpu(finding); };
    return (target.verdict == Verdict::Loads || is_excused(target)) &&
           std::ranges::none_of(target.findings, stops_gpu);
  });
}

bool is_by_package(const Report& report) {
  const auto owned =
      std::ranges::count_if(report.targets, [](const Target& target) { return target.package.has_value(); });
  return report.question == Question::Loads && report.targets.size() > 1 &&
         3 * owned >= std::ssize(report.targets);
}

bool all_load(const Report& report) {
  return count_verdicts(report, Verdict::Loads) == report.targets.size();
}

}  // namespace ldwhy
