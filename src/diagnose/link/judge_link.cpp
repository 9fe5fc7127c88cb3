#include "diagnose/link/judge_link.hpp"

#include <set>

#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/link_scene.hpp"
#include "diagnose/link/other_build.hpp"
#include "diagnose/link/placement.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/links.hpp"
#include "findings/finding.hpp"
#include "linker/build_tree.hpp"
#include "os/parallel.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

constexpr size_t kMostCorrections = 200;
constexpr size_t kMostFollowersTold = 6;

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

void ask_common_causes(const LinkInquiry& inquiry, References open, Findings& found) {
  while (!open.empty()) {
    const Input* holder = holder_of(open[0]);
    const LinkScene scene(inquiry, holder, take_references(open, [&](const OpenReference& reference) {
                            return holder_of(reference) == holder;
                          }));
    for (Finding& finding : explain_symbols(scene, scene.wants())) {
      if (holder) finding.holder = holder->path;
      const auto same = std::ranges::find_if(found, [&](const Finding& earlier) {
        return earlier.cause == finding.cause && earlier.root == finding.root;
      });
      same == found.end() ? found.push_back(std::move(finding)) : absorb(*same, finding);
    }
  }
}

void lost_since_other_build(const LinkInquiry& inquiry, References& open, Findings& found) {
  const NearbyFile other = find_other_build(inquiry);
  if (!other.binary) return;
  const auto is_lost = [&](const OpenReference& reference) {
    return exports(*other.binary, reference.symbol);
  };
  Findings losses;
  ask_common_causes(inquiry, take_references(open, is_lost), losses);
  for (Finding& finding : losses) blame_lost_source(inquiry, other, finding);
  append(found, losses);
}

void explain_open_references(const LinkInquiry& inquiry, References open, Findings& found) {
  for (const auto cause : {left_to_host, link_order, declared_hidden, absent_dependency, left_to_absent_host,
                           lost_since_other_build}) {
    if (!open.empty()) cause(inquiry, open, found);
  }
  ask_common_causes(inquiry, std::move(open), found);
}

void diagnose_symbols(const LinkInquiry& inquiry, Findings& found) {
  const LinkTrace& trace = inquiry.trace;
  References open = trace.open_references;
  append(open, references_back_to(trace, inquiry.settings.embedded));
  explain_open_references(inquiry, std::move(open), found);

  // Code that could not be read may define what seems to be missing.
  const bool may_link =
      trace.line().only_warns_of_undefined || has_code(trace, ObjectFile::Code::UnreadableLto);
  for (Finding& finding : found) {
    if (!is_error(finding)) continue;
    if (may_link)
      finding.severity = trace.line().only_warns_of_undefined ? Severity::Warning : Severity::Note;
    if (has_code(trace, ObjectFile::Code::Lto) || finding.severity == Severity::Note)
      finding.confidence = Confidence::Likely;
    finding.is_for_want_of_linker = finding.severity == Severity::Note;
  }
}

// A fault is known by its symbols, since curing one may change the words for another.
Strings marks_of(const Finding& finding) {
  Strings marks;
  for (const SymbolName& symbol : finding.symbols) marks.push_back(symbol.name);
  if (marks.empty()) marks.push_back(format("{} {}", info_of(finding.cause).name, finding.root));
  return marks;
}

// What follows from a fault is told with it.
void tell_followers(const Correction& correction, Finding& finding) {
  const Findings& followers = correction.followers;
  for (size_t i = 0; i < std::min(followers.size(), kMostFollowersTold); ++i) {
    const Finding& follower = followers[i];
    finding.add(fact::once_that_is_cured(follower.message, follower.remedies[0].advice));
    for (const Location& location : follower.locations) add_once(finding.locations, location);
  }
  if (followers.size() > kMostFollowersTold)
    finding.add(fact::more_steps_follow(followers.size() - kMostFollowersTold));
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

}  // namespace

Findings diagnose_link(const LinkInquiry& inquiry) {
  Findings found;
  option_left_on(inquiry, found);
  if (found.empty()) missing_inputs(inquiry, found);
  refused_inputs(inquiry, found);
  if (found.empty()) {
    diagnose_symbols(inquiry, found);
    duplicate_symbols(inquiry, found);
    hidden_from_libraries(inquiry, found);
    not_pic(inquiry, found);
  }
  if (inquiry.settings.audit && !has_error(found)) {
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
  std::set<Strings> tried;
  std::unique_ptr<LinkTrace> latest;
  bool saw_symbols = false;
  for (const LinkTrace* current = &trace;; current = latest.get()) {
    Findings found = diagnose_link({tools, settings, *current});
    std::erase_if(found, std::not_fn(concerns));
    for (const Finding& finding : found) {
      bool is_new = false;
      for (std::string& mark : marks_of(finding)) is_new |= known.insert(std::move(mark)).second;
      // Behind a file that cannot be found, or an error under --audit, lie faults in their own right.
      const bool follows = saw_symbols && is_error(finding);
      if (is_new || current == &trace)
        (follows ? correction.followers : correction.faults).push_back(finding);
    }
    saw_symbols |= current->missing_inputs.empty() && current->refused_inputs.empty();
    correction.is_complete = !has_error(found);
    const auto curable = std::ranges::find_if(found, [](const Finding& finding) {
      return !finding.changes.empty() && finding.severity != Severity::Note;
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
  Strings needed = confirm({tools, settings, *trace}, correction);
  Target target{.path = tools.cache.files.shown(command.locate(trace->line().output))};
  if (const auto first = std::ranges::find_if(correction.faults,
                                              [](const Finding& fault) { return !fault.changes.empty(); });
      first != correction.faults.end()) {
    tell_followers(correction, *first);
  }
  if (has_error(correction.faults)) target.verdict = Verdict::Fails;
  if (target.verdict == Verdict::Loads) target.needed = std::move(needed);
  target.findings = std::move(correction.faults);
  sort_by_severity(target.findings);
  if (!correction.command || !correction.is_complete) return target;
  target.corrected_command = correction.command->as_typed();
  if (!command.directory.empty())
    target.findings[0].add(fact::link_runs_in(tools.cache.files.shown(command.directory)));
  return target;
}

Report judge_build_tree(const LinkTools& tools, LinkSettings settings, const std::string& top,
                        const std::string& name) {
  const FileTree& files = tools.cache.files;
  std::vector<BuildStep> steps = read_build_tree(files, tools.toolchain, top);
  if (steps.empty()) throw UsageError(format("-p {}: the build links no program or shared library", top));
  settings.build_tree = top;
  Strings names;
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
  Strings problems(steps.size());
  Strings absences(steps.size());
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
  Strings unbuilt;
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
  const bool has_failure = has(report.targets, Verdict::Fails, &Target::verdict);
  if (!unbuilt.empty() && (report.targets.empty() || (lacks_default_link && !has_failure))) {
    report.problems.push_back(format("{}; build the inputs of {} first", reason, list_of(unbuilt)));
  } else if (!unbuilt.empty()) {
    Finding& note = report.targets[0].findings.emplace_back(
        assumption_note(fact::links_are_left_out(unbuilt.size(), unbuilt)));
    note.add(fact::quotation(reason));
    note.add(remedy::build_what_can_be());
  }
  return report;
}

}  // namespace ldwhy::linking
