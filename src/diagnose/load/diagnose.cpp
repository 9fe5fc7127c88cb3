#include "diagnose/load/diagnose.hpp"

#include <set>

#include "diagnose/causes/causes.hpp"
#include "diagnose/elf/clashes.hpp"
#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/stores.hpp"
#include "diagnose/load/sorted_faults.hpp"
#include "diagnose/precedence.hpp"
#include "diagnose/windows/windows_scene.hpp"
#include "findings/facts/symbols.hpp"
#include "findings/facts/windows.hpp"
#include "findings/finding.hpp"
#include "knowledge/releases.hpp"
#include "loader/simulate.hpp"

namespace ldwhy {
namespace {

// Each round of "what if it were found" can uncover one more level of dependencies.
constexpr int kMostRounds = 16;

class Diagnosis {
 public:
  Diagnosis(const LoadInquiry& inquiry, const Absences& absences, bool is_brief, Findings& findings)
      : inquiry_(inquiry),
        sorted_(sort_faults(inquiry, absences)),
        is_brief_(is_brief),
        findings_(findings) {}

  // Reports each library that is only misplaced, and has `scenario` find it. Returns whether there was one.
  bool find_misplaced_libraries(Scenario& scenario) {
    bool found_one = false;
    for (const auto& [fault, missing] : sorted_.libraries) {
      const auto scene = scene_of(*missing.request->requester);
      const Sources copies = missing.request->fatal_attempt() ? Sources() : misplaced_copies(*scene, missing);
      if (copies.empty()) continue;
      add(explain_library(*scene, missing, copies), *fault);
      // Supposed for a delayed import, it would also answer the load, which may have a fault of its own.
      if (inquiry_.process.is_windows() && fault->effect == Effect::Warning) continue;
      found_one |= scenario.substitutes.emplace(missing.name, copies[0].path).second;
    }
    return found_one;
  }

  void explain_the_rest() {
    std::set<std::string> misplaced;
    for (const Finding& finding : findings_) misplaced.insert(finding.missing);
    const auto explain_others = [&](bool of_copies) {
      for (const Fault* fault : sorted_.others) {
        if ((fault->kind == FaultKind::CopyOfOtherSize) == of_copies) add(explain_other(*fault), *fault);
      }
    };
    explain_others(false);
    for (const auto& [fault, missing] : sorted_.libraries) {
      if (!misplaced.contains(missing.name) || missing.request->fatal_attempt())
        add(explain_library(*scene_of(*missing.request->requester), missing, {}), *fault);
    }
    explain_all_versions();
    for (const Wants& wants : sorted_.symbols) {
      const auto scene = scene_of(*wants[0].fault->object, wants[0].fault->other);
      const std::optional<Surroundings> home = is_brief_ ? std::optional(home_of(*scene)) : std::nullopt;
      if (home) scene->nearby = &*home;
      scene->is_brief = is_brief_;
      for (Finding& finding : explain_symbols(*scene, wants)) {
        NameSet names;
        for (const SymbolName& symbol : finding.symbols) names.insert(symbol.name);
        const Fault& first = *std::ranges::find_if(wants, [&](const Want& want) {
                                return names.contains(want.name());
                              })->fault;
        add(std::move(finding), first);
      }
    }
    // Last, so that what stops the loader speaks for a release that differs in both ways.
    explain_others(true);
  }

 private:
  // With fewer libraries to supply them, more symbols are laid to the installation, and so a fault that is
  // shown stays one.
  Surroundings home_of(const LoadScene& scene) const {
    Surroundings home(inquiry_.inventory, scene.machine,
                      [this](const NearbyFile& file) { return inquiry_.process.could_load(*file.binary); });
    home.add(inquiry_.files.real_folder_of(scene.user.path), 0, Zone::Own);
    return home;
  }

  std::unique_ptr<LoadScene> scene_of(const LoadedObject& user, const LoadedObject* asked = nullptr,
                                      bool looks_around = true) const {
    if (inquiry_.process.is_windows())
      return std::make_unique<WindowsScene>(inquiry_, user, asked, looks_around);
    return scene_under_ld_so(inquiry_, user, looks_around);
  }

  void add(Finding finding, const Fault& fault) {
    finding.severity = fault.effect == Effect::Warning ? Severity::Warning : Severity::Error;
    finding.loader_error = inquiry_.process.error_line(fault);
    if (fault.effect == Effect::FatalOnCall && fault.kind != FaultKind::CopyOfOtherSize)
      finding.add(fact::dies_at_call());
    if (fault.kind == FaultKind::Library && !inquiry_.process.is_windows())
      advise_under_store_loader(inquiry_, finding, *fault.request);
    for (const Request* link = fault.request; link; link = link->requester->first_request) {
      if (link->kind == Request::Kind::Forwarded && link == fault.request)
        finding.add(fact::is_forwarded_to(link->requester->path, link->name));
      if (link->kind == Request::Kind::Delayed) finding.add(fact::is_delayed(link->name));
    }
    findings_.push_back(std::move(finding));
  }

  void explain_all_versions() {
    std::optional<size_t> of_glibc;
    for (const auto& [fault, missing] : sorted_.versions) {
      // The loader goes on past a weak version or a library without any, unless a symbol then fails.
      const Fault& decisive =
          fault->effect == Effect::Fatal || missing.wants.empty() ? *fault : *missing.wants[0].fault;
      if (decisive.effect == Effect::Silent) continue;
      add(explain_versions(*scene_of(*fault->object), missing), decisive);
      // All parts of glibc come together, so only the highest version counts.
      Finding& last = findings_.back();
      if (last.cause != Cause::RuntimeTooOld || runtime_with(last.missing) != "libc.so.6") continue;
      Finding& first = findings_[*(of_glibc = of_glibc.value_or(findings_.size() - 1))];
      if (&first == &last) continue;
      if (is_older_version(first.missing, last.missing)) std::swap(first, last);
      absorb(first, last);
      findings_.pop_back();
    }
  }

  Finding explain_other(const Fault& fault) const {
    if (fault.kind == FaultKind::OlderRuntime) return older_runtime(inquiry_, fault);
    if (fault.kind != FaultKind::BadProgram && fault.kind != FaultKind::NoLoaderForMachine &&
        fault.kind != FaultKind::CutInLastPage)
      return explain_elf_fault(inquiry_, fault);
    const Request* request = fault.object->first_request;
    const Rejection rejection =
        fault.kind == FaultKind::NoLoaderForMachine ? Rejection::OtherMachine : fault.rejection;
    return explain_refusal(
        *scene_of(request ? *request->requester : *fault.object, nullptr, false),
        {.path = fault.object->path, .binary = fault.object->binary, .rejection = rejection},
        request && request->is_dependency());
  }

  const LoadInquiry& inquiry_;
  SortedFaults sorted_;
  bool is_brief_;
  Findings& findings_;
};

void explain_faults(const LoadInquiry& first, const Plan& plan, bool is_brief, Findings& findings) {
  Scenario scenario = plan.scenario;
  std::unique_ptr<Process> supposed;
  for (int round = 1;; ++round) {
    const LoadInquiry inquiry(supposed ? *supposed : first.process, first.inventory, first.depth,
                              subject_of(scenario));
    Diagnosis diagnosis(inquiry, plan.absences, is_brief, findings);
    if (!diagnosis.find_misplaced_libraries(scenario) || round == kMostRounds)
      return diagnosis.explain_the_rest();
    supposed = simulate(first.inventory.system, scenario);
  }
}

// One runtime or folder may stand for several libraries. Its worst finding speaks for it, with its own
// symbols.
Findings consolidate_for_windows(Findings findings) {
  sort_by_severity(findings);
  std::map<std::string, std::string> first_missing;
  for (Finding& finding : findings) {
    if (first_missing.emplace(finding.root, lowercase(finding.missing)).first->second !=
            lowercase(finding.missing) &&
        finding.lacking == Lacking::Library)
      finding.symbols.clear();
  }
  return consolidate(std::move(findings));
}

}  // namespace

Findings diagnose(const Process& process, const Plan& plan, const Inquiry& asked, bool audits,
                  bool* is_cut_short) {
  Findings findings;
  const LoadInquiry inquiry(process, asked.inventory, asked.depth, subject_of(plan.scenario));
  if (!process.faults.empty()) explain_faults(inquiry, plan, is_cut_short != nullptr, findings);
  if (process.loader) find_duplicate_runtimes(inquiry, findings);
  if (process.is_windows()) return consolidate_for_windows(std::move(findings));
  if (process.loader) {
    find_link_time_stubs(inquiry, findings);
    find_second_hosts(inquiry, false, findings);
    find_mixed_qt(inquiry, plan.scenario, false, findings);
  }
  if (process.loader && audits) {
    Scenario scenario = plan.scenario;
    scenario.records_bindings = true;
    const auto bound = simulate(asked.inventory.system, scenario);
    if (bound->target) audit({*bound, asked.inventory, asked.depth, subject_of(scenario)}, findings);
  }
  for (Finding& finding : findings) {
    if (!is_cut_short) break;
    const size_t untried =
        std::erase_if(finding.remedies, [](const Remedy& fix) { return fix.untried != nullptr; });
    *is_cut_short |= untried > 0 || finding.lacking == Lacking::Symbols;
  }
  try_advice(inquiry, plan.scenario, findings);
  return consolidate(std::move(findings));
}

}  // namespace ldwhy
