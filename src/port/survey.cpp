#include "port/survey.hpp"

#include <set>
#include <utility>

#include "port/assembly_file.hpp"
#include "port/examiner.hpp"
#include "port/facts.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kMostEvidence = 8;

using FaultKey = std::tuple<Severity, Cause, std::string>;

FaultKey key_of(const Finding& finding) {
  return {finding.severity, finding.cause, finding.root.empty() ? finding.object : finding.root};
}

void add_places(Finding& finding, const Finding& other) {
  for (const Location& location : other.locations) add_once(finding.locations, location);
  for (const Fact& more :
       other.message == finding.message ? other.evidence : Facts{fact::likewise(other.message)}) {
    if (finding.evidence.size() < kMostEvidence) finding.add(more);
  }
}

// One fault shows in several instantiations, and in every file that includes its header. Each file keeps
// one finding for it, which lists all the lines, its own first.
void merge_faults(Report& report) {
  std::map<FaultKey, Finding> whole;
  for (Target& target : report.targets) {
    Findings merged;
    for (Finding& finding : target.findings) {
      add_places(whole.try_emplace(key_of(finding), finding).first->second, finding);
      const auto same = std::ranges::find(merged, key_of(finding), key_of);
      if (same == merged.end()) {
        merged.push_back(std::move(finding));
      } else {
        add_places(*same, finding);
      }
    }
    sort_by_severity(merged);
    target.findings = std::move(merged);
  }
  for (Target& target : report.targets) {
    for (Finding& finding : target.findings) {
      for (const Location& location : whole.at(key_of(finding)).locations)
        add_once(finding.locations, location);
    }
  }
}

Examination examine(Examiner& examiner, const Compilation& compilation, const Flags& flags,
                    const Toolchain& toolchain, const Machine& machine) {
  if (!compilation.problem.empty()) return {.problem = compilation.problem};
  if (flags.language == Language::Other) return {.problem = "not parsed, since it is neither C nor C++"};
  try {
    const bool is_assembly = flags.language != Language::C && flags.language != Language::Cxx;
    return is_assembly ? examine_assembly_file(compilation, flags, toolchain, machine)
                       : examiner.examine(compilation, flags);
  } catch (const std::runtime_error& error) {
    return {.problem = format("not parsed: {}", error.what())};
  }
}

// The findings of one file, now that every file has been heard.
Findings standing(const Examination& examination, const Ledger& ledger, bool audits) {
  Findings findings = examination.findings;
  for (const Claim& claim : examination.claims) {
    const auto holds = [&](const Proviso& proviso) { return ledger.holds(proviso); };
    if ((audits || !claim.is_suspected) && std::ranges::all_of(claim.provisos, holds))
      findings.push_back(claim.finding);
  }
  return findings;
}

}  // namespace

Report survey(const std::vector<Compilation>& compilations, const Machine& machine,
              const std::string& sysroot, bool audits, const WorkerLimits& limits,
              const std::function<void(size_t, size_t)>& progress) {
  const Toolchain toolchain(machine, sysroot);
  std::vector<Flags> flags;
  for (const Compilation& compilation : compilations) flags.push_back(translate_flags(compilation, machine));
  for (const Language language : {Language::Cxx, Language::C}) {
    if (has(flags, language, &Flags::language)) toolchain.require(language);
  }

  Examiner examiner(machine, toolchain);
  const auto work = [&](size_t i) {
    return packed(examine(examiner, compilations[i], flags[i], toolchain, machine));
  };
  const std::vector<WorkerOutcome> outcomes = run_in_workers(compilations.size(), work, limits, progress);

  std::vector<Examination> examinations;
  Ledger ledger;
  for (const auto& [answer, failure] : outcomes) {
    examinations.push_back(failure.empty() ? unpacked(answer)
                                           : Examination{.problem = "not examined: " + failure});
    ledger.add(std::exchange(examinations.back().testimony, {}));
  }

  Report report{.targets = {}, .problems = {}, .question = Question::Ports};
  for (size_t i = 0; i < compilations.size(); ++i) {
    Findings findings = standing(examinations[i], ledger, audits);
    const std::string& problem = examinations[i].problem;
    const bool fails = has_error(findings);
    if (!problem.empty()) add_once(report.problems, format("{}: {}", compilations[i].shown, problem));
    if (!problem.empty() &&
        std::ranges::count(findings, Severity::Note, &Finding::severity) == std::ssize(findings))
      continue;
    // A file that was parsed only in part is never said to compile.
    report.targets.push_back({.path = compilations[i].shown,
                              .verdict = fails             ? Verdict::Fails
                                         : problem.empty() ? Verdict::Loads
                                                           : Verdict::NotExamined,
                              .findings = std::move(findings),
                              .component = compilations[i].component});
  }
  merge_faults(report);
  return report;
}

Table count_by_component(const Report& report) {
  struct Count {
    std::string name;
    size_t files = 0;
    size_t failing = 0;
    std::set<FaultKey> errors{};
    std::set<FaultKey> warnings{};
  };
  std::vector<Count> counts;
  for (const Target& target : report.targets) {
    auto count = std::ranges::find(counts, target.component, &Count::name);
    if (count == counts.end()) count = counts.insert(count, {target.component});
    ++count->files;
    count->failing += target.verdict == Verdict::Fails ? 1 : 0;
    for (const Finding& finding : target.findings) {
      if (finding.severity == Severity::Error) count->errors.insert(key_of(finding));
      if (finding.severity == Severity::Warning) count->warnings.insert(key_of(finding));
    }
  }
  std::ranges::stable_sort(counts, std::greater(), [](const Count& count) {
    return std::pair(count.errors.size(), count.warnings.size());
  });
  Table table{{{"target or folder", "files", "failing", "errors", "warnings"}}};
  for (const Count& count : counts) {
    table.rows.push_back({count.name, std::to_string(count.files), std::to_string(count.failing),
                          std::to_string(count.errors.size()), std::to_string(count.warnings.size())});
  }
  return table;
}

}  // namespace ldwhy::port
