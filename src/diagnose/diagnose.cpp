#include "diagnose/diagnose.hpp"

#include "diagnose/causes/compiler_symbols.hpp"
#include "diagnose/elf/trial/try_advice.hpp"
#include "diagnose/sorted_faults.hpp"
#include "diagnose/wording.hpp"
#include "findings/finding_list.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using SymbolCause = Explanation (*)(const Inquiry&, const Unresolved&);

// The rule of docs/causes.md. A stronger kind of proof is tried first; within one kind the cause that
// explains the most symbols wins, and the earlier one wins a tie.
const std::vector<std::vector<SymbolCause>>& symbol_causes() {
  static const std::vector<std::vector<SymbolCause>> kinds = {
      {wrong_libc_symbols, python_symbols},
      {wrong_copy_symbols, cxx_abi, c_linkage, missing_rtti, not_exported_by_intended_provider, underlinked,
       not_exported},
      {version_skew_shown, object_file_left_out},
      {underlinked_to_absent_library, compiler_runtime_left_off, version_skew_inferred},
      {never_defined},
  };
  return kinds;
}

// Each round of "what if it were found" can uncover one more level of dependencies.
constexpr int kMostRounds = 16;

Finding settled(const Inquiry& inquiry, Finding finding, const Fault& fault) {
  finding.severity = fault.effect == Effect::Warning ? Severity::Warning : Severity::Error;
  finding.loader_error = inquiry.process.error_line(fault);
  if (fault.effect == Effect::FatalOnCall) {
    finding.evidence.emplace_back("Binding is lazy, so it starts, and dies at the first such call.");
  }
  return finding;
}

Finding best_explanation(const Inquiry& inquiry, const Unresolved& open) {
  for (const auto& kind : symbol_causes()) {
    Explanation best;
    for (const SymbolCause cause : kind) {
      Explanation next = cause(inquiry, open);
      if (next && (!best || next->symbols.size() > best->symbols.size())) best = std::move(next);
      if (best && best->symbols.size() == open.symbols.size()) break;
    }
    if (best) return std::move(*best);
  }
  return unexplained_symbols(inquiry, open);
}

void explain_symbols(const Inquiry& inquiry, Unresolved open, std::vector<Finding>& findings) {
  while (!open.symbols.empty()) {
    Finding finding = best_explanation(inquiry, open);
    std::unordered_set<std::string_view> explained;
    for (const SymbolName& symbol : finding.symbols) explained.insert(symbol.name);
    const auto is_explained = [&](const OpenSymbol& symbol) { return explained.contains(symbol.name()); };
    const Fault& first = *std::ranges::find_if(open.symbols, is_explained)->fault;
    std::erase_if(open.symbols, is_explained);
    blame_overwritten_file(inquiry, open.user, finding);
    findings.push_back(settled(inquiry, std::move(finding), first));
  }
}

void explain_versions(const Inquiry& inquiry, const Fault& fault, const MissingVersions& missing,
                      std::vector<Finding>& findings) {
  // The loader goes on past a weak version or a library without any, unless a symbol then fails.
  const Fault& decisive =
      fault.effect == Effect::Fatal || missing.symbols.empty() ? fault : *missing.symbols[0].fault;
  if (decisive.effect == Effect::Silent) return;
  Explanation finding = wrong_copy_versions(inquiry, missing);
  if (!finding) finding = runtime_too_old(inquiry, missing);
  if (!finding) finding = version_skew_versions(inquiry, missing);
  finding->symbols = listed(missing.symbols);
  finding->missing = missing.versions.back()->name;
  blame_overwritten_file(inquiry, missing.user, *finding);
  findings.push_back(settled(inquiry, std::move(*finding), decisive));
}

// `user` is the object that asked for the file, if any did.
Finding explain_refusal(const Inquiry& inquiry, const Attempt& file, const LoadedObject* user) {
  Explanation finding;
  for (const auto cause :
       {wrong_architecture, alignment, not_loadable, noexec_mount, executable_stack, kernel_too_old}) {
    if (!finding) finding = cause(inquiry, file);
  }
  if (!finding) finding = damaged_file(inquiry, file);
  finding->object = inquiry.files.shown(file.path);
  if (user) finding->chain = inquiry.finding(finding->cause, *user, "").chain;
  finding->chain.push_back(finding->object);
  if (finding->root.empty()) finding->root = inquiry.root(file.path);
  return std::move(*finding);
}

// A file that is there, and was not taken.
const Attempt* refused_file(const Request& request) {
  if (const Attempt* fatal = request.fatal_attempt()) return fatal;
  const auto found = std::ranges::find_if(
      request.rejected, [](const Attempt& attempt) { return attempt.rejection != Rejection::Absent; });
  return found == request.rejected.end() ? nullptr : &*found;
}

bool is_dependency(const Request& request) {
  return request.kind != Request::Kind::Open && request.kind != Request::Kind::Preload;
}

std::vector<std::string> copies_that_would_do(const Inquiry& inquiry, const MissingLibrary& missing) {
  const Request& request = missing.request;
  if (request.fatal_attempt() || wrong_libc_library(inquiry, missing)) return {};
  // A second Python in the process is no cure.
  if (const auto mismatch = python_library(inquiry, missing); mismatch && mismatch->edits.empty()) return {};
  if (has_slash(request.name) && (!is_dependency(request) || !request.rejected.empty())) return {};
  return misplaced_copies(inquiry, missing);
}

Finding explain_library(const Inquiry& inquiry, const Fault& fault, const MissingLibrary& missing,
                        const std::vector<std::string>& copies) {
  const Request& request = missing.request;
  Explanation finding = wrong_libc_library(inquiry, missing);
  if (const Attempt* refused = refused_file(request); !finding && refused && copies.empty()) {
    finding = explain_refusal(inquiry, *refused, is_dependency(request) ? &missing.user() : nullptr);
    return settled(inquiry, std::move(*finding), fault);
  }
  const bool is_baked =
      has_slash(request.name) && is_dependency(request) && dynamic_of(missing.user()).needs(request.name);
  if (!finding && is_baked) finding = baked_path(inquiry, missing, copies);
  if (!finding && !copies.empty()) finding = search_path(inquiry, missing, copies);
  if (!finding) finding = python_library(inquiry, missing);
  if (!finding) finding = overlinked(inquiry, missing);
  if (!finding) finding = other_variant(inquiry, missing);
  if (!finding) finding = not_installed(inquiry, missing);
  finding->missing = request.name;
  finding->symbols = listed(missing.symbols);
  return settled(inquiry, std::move(*finding), fault);
}

Finding explain_other(const Inquiry& inquiry, const Fault& fault) {
  const auto as_refused = [&](Rejection rejection) {
    const LoadedObject* user = fault.object->first_request && is_dependency(*fault.object->first_request)
                                   ? fault.object->first_request->requester
                                   : nullptr;
    return explain_refusal(
        inquiry, {.path = fault.object->path, .binary = fault.object->binary, .rejection = rejection}, user);
  };
  using enum FaultKind;
  switch (fault.kind) {
    case BadProgram: return as_refused(fault.rejection);
    case NoLoaderForMachine: return as_refused(Rejection::OtherMachine);
    case CutInLastPage: return as_refused(Rejection::None);
    case MissingInterpreter:
    case UnknownInterpreter: return missing_interpreter(inquiry, fault);
    case NotExecutable: return program_not_executable(inquiry, fault);
    case VersionedLibraryNotLoaded: return versions_of_unneeded_library(inquiry, fault);
    case CopyLargerThanSlot:
    case ProtectedSymbol: return data_changed_shape(inquiry, fault);
    case UnknownRelocation:
    case RelrWithoutMarker:
    case RelrIgnored: return unsupported_relocations(inquiry, fault);
    case StaticTls: return static_tls(inquiry, fault);
    case CpuLevel: return cpu_level(inquiry, fault);
    default: return damaged_tables(inquiry, fault);
  }
}

// Reports each library that is only misplaced, and has `scenario` find it. Returns whether there was one.
bool find_misplaced_libraries(const Inquiry& inquiry, const SortedFaults& sorted, Scenario& scenario,
                              std::vector<Finding>& findings) {
  bool found_one = false;
  for (const auto& [fault, missing] : sorted.libraries) {
    const std::vector<std::string> copies = copies_that_would_do(inquiry, missing);
    if (copies.empty()) continue;
    findings.push_back(explain_library(inquiry, *fault, missing, copies));
    found_one = scenario.substitutes.emplace(missing.request.name, copies[0]).second || found_one;
  }
  return found_one;
}

void explain_the_rest(const Inquiry& inquiry, const SortedFaults& sorted, std::vector<Finding>& findings) {
  std::unordered_set<std::string> reported_as_misplaced;
  for (const Finding& finding : findings) reported_as_misplaced.insert(finding.missing);
  for (const Fault* fault : sorted.others)
    findings.push_back(settled(inquiry, explain_other(inquiry, *fault), *fault));
  for (const auto& [fault, missing] : sorted.libraries) {
    if (!reported_as_misplaced.contains(missing.request.name) || missing.request.fatal_attempt())
      findings.push_back(explain_library(inquiry, *fault, missing, {}));
  }
  for (const auto& [fault, missing] : sorted.versions) explain_versions(inquiry, *fault, missing, findings);
  for (const Unresolved& open : sorted.symbols) explain_symbols(inquiry, open, findings);
}

void explain_faults(const Process& process, const Plan& plan, const Inventory& inventory, Depth depth,
                    std::vector<Finding>& findings) {
  Scenario scenario = plan.scenario;
  std::unique_ptr<Process> supposed;
  for (int round = 1;; ++round) {
    const Inquiry inquiry(supposed ? *supposed : process, inventory, depth, subject_of(scenario));
    const SortedFaults sorted = sort_faults(inquiry, plan.absences);
    if (!find_misplaced_libraries(inquiry, sorted, scenario, findings) || round == kMostRounds) {
      explain_the_rest(inquiry, sorted, findings);
      return;
    }
    supposed = simulate(inventory.system, scenario);
  }
}

void audit(Scenario scenario, const Inventory& inventory, Depth depth, std::vector<Finding>& findings) {
  scenario.records_bindings = true;
  const auto process = simulate(inventory.system, scenario);
  if (!process->target) return;
  const Inquiry inquiry(*process, inventory, depth, subject_of(scenario));
  for (const auto check : {audit_unused_dependencies, audit_paths, audit_executable_stack, audit_alignment,
                           audit_interposition, audit_requirements}) {
    check(inquiry, findings);
  }
}

}  // namespace

std::vector<Finding> diagnose(const Process& process, const Plan& plan, const Inventory& inventory,
                              const DiagnosisSettings& settings) {
  const Scenario& scenario = plan.scenario;
  std::vector<Finding> findings;
  if (!process.faults.empty()) explain_faults(process, plan, inventory, settings.depth, findings);
  const Inquiry inquiry(process, inventory, settings.depth, subject_of(scenario));
  if (as_elf(process).runtime) {
    find_duplicate_runtimes(inquiry, findings);
    find_link_time_stubs(inquiry, findings);
    if (settings.audit) audit(scenario, inventory, settings.depth, findings);
  }
  try_advice(inquiry, scenario, findings);
  return consolidate(std::move(findings));
}

}  // namespace ldwhy
