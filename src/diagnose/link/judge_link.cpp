#include "diagnose/link/judge_link.hpp"

#include <array>
#include <set>

#include "diagnose/link/confirm.hpp"
#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/neighbourhood.hpp"
#include "diagnose/link/placement.hpp"
#include "linker/build_tree.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

constexpr size_t kMostCorrections = 200;
constexpr size_t kMostFollowersTold = 6;

constexpr std::array kSymbolCauses{left_to_host,
                                   link_order,
                                   declared_hidden,
                                   absent_dependency,
                                   underlinked_to_declared,
                                   other_spellings,
                                   hidden_in_library,
                                   wrong_copy,
                                   underlinked_to_nearby,
                                   object_left_out,
                                   runtime_too_old,
                                   underlinked_to_installed,
                                   underlinked_to_absent,
                                   other_signature,
                                   never_defined};

class AbsentInput : public UsageError {
 public:
  using UsageError::UsageError;
};

// An embedded archive is modelled as whole, which hides that a real link would have to go back to it.
References references_back_to(const LinkTrace& trace, const std::string& embedded) {
  References references;
  const auto last = std::find_if(trace.inputs.rbegin(), trace.inputs.rend(),
                                 [&](const Input& input) { return input.path == embedded; });
  if (last == trace.inputs.rend()) return references;
  for (const Unit& unit : trace.units) {
    const NamedInput& user = unit.input->named;
    const bool shares_group = user.mode.group != 0 && user.mode.group == last->named.mode.group;
    if (!unit.member || unit.input->file == last->file || shares_group ||
        user.origin.value_or(0) <= last->named.origin.value_or(0))
      continue;
    for (size_t i = 0; i < unit.states.size(); ++i) {
      const LinkSymbol& symbol = unit.object->symbols[i];
      const Unit* definer = unit.states[i]->definer;
      if (!symbol.is_defined() && !symbol.weak && definer && definer->input->file == last->file)
        references.push_back({symbol.name, &unit});
    }
  }
  return references;
}

void diagnose_symbols(const LinkInquiry& inquiry, const Neighbourhood& nearby, Diagnoses& found) {
  const LinkTrace& trace = inquiry.trace;
  OpenCase open{inquiry, nearby, trace.open_references, found};
  append(open.references, references_back_to(trace, inquiry.settings.embedded));
  for (const auto cause : kSymbolCauses) {
    if (!open.references.empty()) cause(open);
  }
  report_shortfalls(open);
  // Code that could not be read may define what seems to be missing.
  const bool may_link =
      trace.line().only_warns_of_undefined || has_code(trace, ObjectFile::Code::UnreadableLto);
  for (Diagnosis& diagnosis : found) {
    Finding& finding = diagnosis.finding;
    if (!is_error(diagnosis)) continue;
    if (may_link)
      finding.severity = trace.line().only_warns_of_undefined ? Severity::Warning : Severity::Note;
    if (has_code(trace, ObjectFile::Code::Lto) || finding.severity == Severity::Note)
      finding.confidence = Confidence::Likely;
    diagnosis.is_for_want_of_linker = finding.severity == Severity::Note;
  }
}

// A fault is known by its symbols, since curing one may change the words for another.
std::vector<std::string> marks_of(const Finding& finding) {
  std::vector<std::string> marks;
  for (const SymbolName& symbol : finding.symbols) marks.push_back(symbol.name);
  if (marks.empty()) marks.push_back(format("{} {}", info_of(finding.cause).name, finding.root));
  return marks;
}

// What follows from a fault is told with it.
void tell_followers(const Correction& correction, Finding& finding) {
  const Diagnoses& followers = correction.followers;
  for (size_t i = 0; i < std::min(followers.size(), kMostFollowersTold); ++i) {
    const Finding& follower = followers[i].finding;
    finding.evidence.push_back(
        format("Once that is cured, {}: {}.", follower.message, follower.fixes[0].advice));
    for (const Location& location : follower.locations) add_once(finding.locations, location);
  }
  if (followers.size() > kMostFollowersTold) {
    finding.evidence.push_back(
        format("{} follow.", count_of(followers.size() - kMostFollowersTold, "more step")));
  }
}

void refuse_absent_files(const LinkTrace& trace, const FileTree& files) {
  for (const MissingInput& missing : trace.missing_inputs) {
    if (missing.named.kind == NamedInput::Kind::Library || !missing.script.empty() || !missing.named.origin)
      continue;
    throw AbsentInput(describe_io_error(files, trace.command.locate(missing.named.name), missing.error));
  }
  if (std::ranges::none_of(trace.line().inputs,
                           [](const NamedInput& input) { return input.origin.has_value(); })) {
    throw UsageError("the command names no file to link");
  }
}

Finding note_unbuilt(const std::vector<std::string>& outputs, const std::string& reason) {
  return {.severity = Severity::Note,
          .cause = Cause::Assumption,
          .message = format("{} left out, for want of inputs that are not built yet: {}",
                            count_of(outputs.size(), "link"), list_of(outputs)),
          .evidence = {reason},
          .fixes = {{"build as much as can be built, with `make -k` or `ninja -k 0`, and ask again"}}};
}

}  // namespace

Diagnoses diagnose_link(const LinkInquiry& inquiry) {
  const Neighbourhood nearby(inquiry);
  Diagnoses found;
  option_left_on(inquiry, found);
  if (found.empty()) missing_inputs(inquiry, nearby, found);
  refused_inputs(inquiry, found);
  if (found.empty()) {
    diagnose_symbols(inquiry, nearby, found);
    duplicate_symbols(inquiry, found);
    hidden_from_libraries(inquiry, found);
    not_pic(inquiry, found);
  }
  if (inquiry.settings.audit && std::ranges::none_of(found, is_error)) {
    audit_unused_libraries(inquiry, found);
    audit_baked_paths(inquiry, found);
  }
  add_assumptions(inquiry, found);
  return found;
}

Correction correct_link(const LinkTools& tools, const LinkSettings& settings, const LinkTrace& trace,
                        bool (*concerns)(const Finding& finding)) {
  Correction correction;
  std::set<std::string> known;
  std::set<std::vector<std::string>> tried;
  std::unique_ptr<LinkTrace> latest;
  bool saw_symbols = false;
  for (const LinkTrace* current = &trace;; current = latest.get()) {
    Diagnoses found = diagnose_link({tools, settings, *current});
    std::erase_if(found, [&](const Diagnosis& diagnosis) { return !concerns(diagnosis.finding); });
    for (const Diagnosis& diagnosis : found) {
      bool is_new = false;
      for (std::string& mark : marks_of(diagnosis.finding)) is_new |= known.insert(std::move(mark)).second;
      // Behind a file that cannot be found, or an error under --audit, lie faults in their own right.
      const bool follows = saw_symbols && is_error(diagnosis);
      if (is_new || current == &trace)
        (follows ? correction.followers : correction.faults).push_back(diagnosis);
    }
    saw_symbols |= current->missing_inputs.empty() && current->refused_inputs.empty();
    correction.is_complete = std::ranges::none_of(found, is_error);
    const auto curable = std::ranges::find_if(found, [](const Diagnosis& diagnosis) {
      return !diagnosis.changes.empty() && diagnosis.finding.severity != Severity::Note;
    });
    if (curable == found.end() || tried.size() == kMostCorrections) return correction;
    LinkCommand command = current->command;
    apply_changes(curable->changes, command);
    if (!tried.insert(command.as_typed()).second) return correction;
    latest = simulate_link(tools.environment, command, settings.embedded);
    correction.command = std::move(command);
  }
}

Target judge_link(const LinkTools& tools, const LinkSettings& settings, const LinkCommand& command) {
  const auto trace = simulate_link(tools.environment, command);
  refuse_absent_files(*trace, tools.cache.files);
  Correction correction = correct_link(tools, settings, *trace, [](const Finding&) { return true; });
  std::vector<std::string> needed = confirm({tools, settings, *trace}, correction);
  Target target{.path = tools.cache.files.shown(command.locate(trace->line().output))};
  if (const auto first = std::ranges::find_if(correction.faults,
                                              [](const Diagnosis& fault) { return !fault.changes.empty(); });
      first != correction.faults.end()) {
    tell_followers(correction, first->finding);
  }
  if (std::ranges::any_of(correction.faults, is_error)) target.verdict = Verdict::Fails;
  if (target.verdict == Verdict::Loads) target.needed = std::move(needed);
  for (Diagnosis& fault : correction.faults) target.findings.push_back(std::move(fault.finding));
  std::ranges::stable_sort(target.findings, std::greater(), &Finding::severity);
  if (!correction.command || !correction.is_complete) return target;
  target.corrected_command = correction.command->as_typed();
  if (!command.directory.empty()) {
    target.findings[0].evidence.push_back(
        format("The link runs in {}.", tools.cache.files.shown(command.directory)));
  }
  return target;
}

Report judge_build_tree(const LinkTools& tools, LinkSettings settings, const std::string& top,
                        const std::string& name) {
  const FileTree& files = tools.cache.files;
  std::vector<BuildStep> steps = read_build_tree(files, tools.toolchain, top);
  if (steps.empty()) throw UsageError(format("-p {}: the build links no program or shared library", top));
  settings.build_tree = top;
  std::vector<std::string> names;
  for (const BuildStep& step : steps) {
    settings.outputs.push_back(join_path(top, step.output));
    names.push_back(step.target.empty() ? step.output : step.target);
  }
  if (!name.empty()) {
    const bool is_exact = has(names, name);
    std::erase_if(steps, [&](const BuildStep& step) {
      return is_exact ? step.target != name && step.output != name : !step.is_called(name);
    });
    if (steps.empty())
      throw UsageError(format("{} is not among the links of {}: {}", name, top, list_of(names, 20)));
  }
  std::vector<std::optional<Target>> targets(steps.size());
  std::vector<std::string> problems(steps.size());
  std::vector<std::string> absences(steps.size());
  parallel_for(steps.size(), [&](size_t i) {
    try {
      LinkCommand command(files, steps[i].command, steps[i].directory);
      command.examined.sources = {top};
      targets[i] = judge_link(tools, settings, command);
      targets[i]->component = steps[i].target;
    } catch (const AbsentInput& error) {
      absences[i] = error.what();
    } catch (const UsageError& error) {
      problems[i] = format("{}: {}", steps[i].output, error.what());
    }
  });
  Report report{.targets = {}, .problems = {}, .question = Question::Links};
  std::vector<std::string> unbuilt;
  std::string reason;
  bool lacks_default_link = false;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (targets[i]) report.targets.push_back(std::move(*targets[i]));
    if (!problems[i].empty()) report.problems.push_back(problems[i]);
    if (!absences[i].empty()) unbuilt.push_back(steps[i].output);
    lacks_default_link |= !absences[i].empty() && (steps[i].is_built_by_default || !name.empty());
    if (reason.empty()) reason = absences[i];
  }
  // A link that fails is the likely reason why later ones lack their inputs.
  const bool has_failure = std::ranges::count(report.targets, Verdict::Fails, &Target::verdict) > 0;
  if (!unbuilt.empty() && (report.targets.empty() || (lacks_default_link && !has_failure))) {
    report.problems.push_back(format("{}; build the inputs of {} first", reason, list_of(unbuilt)));
  } else if (!unbuilt.empty()) {
    report.targets[0].findings.push_back(note_unbuilt(unbuilt, reason));
  }
  return report;
}

}  // namespace ldwhy::linking
