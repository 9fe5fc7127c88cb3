#include "commands/observe/judge_run.hpp"

#include <array>
#include <cstring>

#include "commands/explain/explain.hpp"
#include "commands/explain/reproduce.hpp"
#include "commands/observe/endings.hpp"
#include "findings/finding_list.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = Observation::Kind;

bool is_mentioned(const Finding& finding, const PastedLog& log) {
  return std::ranges::any_of(log.errors, [&](const PastedError& error) {
    return is_from_loader(error.complaint) && accounts_for(finding, error);
  });
}

// Nobody rewords a failure to load as one of these.
bool is_plain_bug(const FailedImport& failure) {
  constexpr std::array kClasses{"ModuleNotFoundError", "SyntaxError",      "IndentationError",
                                "ValueError",          "TypeError",        "KeyError",
                                "IndexError",          "ZeroDivisionError"};
  return has(kClasses, failure.exception);
}

// Compilers emit these for rare paths, and libraries that are opened lazily are shipped without them.
bool lacks_only_atomics(const Finding& finding) {
  return std::ranges::all_of(finding.symbols,
                             [](const SymbolName& symbol) { return symbol.name.starts_with("__atomic_"); });
}

class RunJudge {
 public:
  RunJudge(const Recording& recording, const Checker& checker)
      : recording_(recording), outcome_(recording.outcome), checker_(checker) {}

  Target run() && {
    replay_processes();
    if (recording_.journal) {
      add_unused_extensions();
      for (const FailedImport& failure : recording_.journal->failures) blame_for_import(failure);
    }
    const bool has_ended_early = !recording_.journal || recording_.journal->failures.empty() ||
                                 !recording_.journal->unfinished.empty();
    if (outcome_.failed() && has_ended_early && !blame_for_exit()) add_ending();
    if (outcome_.was_stopped()) add_ending();
    if (!outcome_.failed() && !outcome_.trace.unwatched.empty())
      add_what_was_printed(outcome_.output, Severity::Warning);
    settle_the_rest();
    target_.findings = consolidate(std::move(target_.findings));
    if (has_error(target_.findings)) target_.verdict = Verdict::Fails;
    return std::move(target_);
  }

 private:
  void note(const std::string& message) {
    target_.findings.push_back(
        {.severity = Severity::Note, .cause = Cause::Assumption, .message = message, .root = message});
  }

  std::vector<RecordedProcess> processes() {
    std::vector<RecordedProcess> all = outcome_.trace.processes;
    const bool is_python = recording_.journal && !recording_.journal->interpreter.empty();
    const std::string& program = is_python ? recording_.journal->interpreter : recording_.program;
    const bool was_seen = std::ranges::any_of(all, [&](const RecordedProcess& process) {
      return is_python ? checker_.system().files.is_same_file(process.program, program)
                       : process.pid == outcome_.pid;
    });
    if (was_seen || (outcome_.trace.unwatched.empty() && !outcome_.start_error)) return all;
    if (const Binary* binary = *checker_.system().open(program); binary && !binary->machine().empty()) {
      all.push_back(suppose_process(
          program, is_python ? recording_.journal->openings : std::vector<Opening>(), checker_.system()));
      all.back().pid = outcome_.pid;
      if (all.back().start == Progress::Refused && !outcome_.failed()) all.pop_back();
    }
    return all;
  }

  void replay_processes() {
    for (const RecordedProcess& process : processes()) {
      Replay result = replay(process, checker_);
      // A helper that was killed as it started says nothing of why the command failed.
      if (process.pid != outcome_.pid && !process.has_failed && !outcome_.was_stopped())
        std::erase_if(result.observations, [](const Observation& one) { return one.kind == Kind::Stuck; });
      if (process.is_static && process.pid == outcome_.pid)
        note(format("{} is a static program, with no loader to be watched", process.program));
      // An import fails in the interpreter, whatever helpers that has run, such as ctypes' ldconfig.
      const bool is_interpreter = recording_.journal && checker_.system().files.is_same_file(
                                                            process.program, recording_.journal->interpreter);
      for (Observation& one : result.observations) one.is_last &= is_interpreter || !process.was_got_over;
      append(open_, result.observations);
      if (process.pid == outcome_.pid) target_.loaded = std::move(result.loaded);
    }
  }

  void add_unused_extensions() {
    for (const auto& [module, path] : recording_.journal->unused) {
      if (!checker_.system().open(path)) continue;
      for (Finding& finding : checker_.judge(path, Depth::Full).findings) {
        // What the loader refused has been observed already.
        const PastedLog said = parse_log(finding.loader_error);
        if (finding.cause != Cause::PythonMismatch || is_mentioned(finding, said)) continue;
        modules_.emplace(finding.root, module.substr(module.rfind('.') + 1));
        open_.push_back({Kind::Refusal, std::move(finding), outcome_.pid, true});
      }
    }
  }

  // Makes errors of the observations that fit. Returns whether any did.
  template <class Predicate>
  bool blame(const Predicate& fits, const std::string& evidence = "") {
    return std::erase_if(open_, [&](const Observation& observation) {
             const bool is_failure = observation.kind == Kind::Death || observation.kind == Kind::Refusal ||
                                     observation.kind == Kind::Probe;
             if (!is_failure || !fits(observation)) return false;
             Finding& finding = target_.findings.emplace_back(observation.finding);
             finding.severity = Severity::Error;
             if (!evidence.empty()) finding.evidence.push_back(evidence);
             return true;
           }) > 0;
  }

  bool blame_last_refusal(const std::string& fate) {
    return blame([](const Observation& one) { return one.kind == Kind::Refusal && one.is_last; },
                 format("Its process loaded nothing after it, and {}, in words that do not name it.", fate));
  }

  void blame_for_import(const FailedImport& failure) {
    const std::string text = format("{}: {}\n\n{}", failure.exception, failure.message, failure.chain);
    const PastedLog log = parse_log(text);
    const auto is_named = [&](const Finding& finding) {
      const auto module = modules_.find(finding.root);
      const bool is_of_module = module != modules_.end() && (contains(text, module->second + "'") ||
                                                             contains(text, module->second + ")"));
      return is_of_module || is_mentioned(finding, log);
    };
    const bool is_known = std::ranges::any_of(target_.findings, is_named);
    if (blame([&](const Observation& one) { return is_named(one.finding); }) || is_known) return;
    if (add_what_was_printed(text, Severity::Error)) return;
    // KeyboardInterrupt, or what a package has made of it.
    if (outcome_.interrupted && !is_plain_bug(failure)) return;
    if (!is_plain_bug(failure) &&
        blame_last_refusal(format("import {} raised {}", failure.module, failure.exception)))
      return;
    target_.findings.push_back(describe_failed_import(failure, recording_.journal->interpreter));
  }

  bool blame_for_exit() {
    const PastedLog log = parse_log(outcome_.output);
    return blame(
               [&](const Observation& one) { return one.kind == Kind::Death && one.pid == outcome_.pid; }) ||
           blame([&](const Observation& one) {
             return one.kind == Kind::Death || (one.is_last && is_mentioned(one.finding, log));
           }) ||
           (!stuck() && (blame([&](const Observation& one) { return is_mentioned(one.finding, log); }) ||
                         add_what_was_printed(printed(), Severity::Error) ||
                         blame_last_refusal("the command " + fate_of(recording_))));
  }

  std::string printed() const {
    return outcome_.start_error ? shell_complaint(recording_.program, outcome_.start_error) : outcome_.output;
  }

  // For the failures that the record does not hold. Returns whether the text shows any.
  bool add_what_was_printed(std::string_view text, Severity severity) {
    PastedLog log = parse_log(text);
    std::erase_if(log.errors, [](const PastedError& error) {
      return is_from_build(error.complaint) || is_signal(error.complaint);
    });
    const ThisMachine here(checker_);
    bool shows_any = false;
    for (Target& target : explain_log(log, here)) {
      for (Finding& finding : target.findings) {
        const bool is_guessed_module = finding.cause == Cause::PythonMismatch &&
                                       finding.confidence == Confidence::Likely &&
                                       finding.loader_error.empty();
        if (finding.severity != Severity::Error || is_guessed_module) continue;
        std::erase_if(finding.fixes, [](const Fix& fix) { return fix.command.starts_with("ldwhy run"); });
        finding.severity = severity;
        target_.findings.push_back(std::move(finding));
        shows_any = true;
      }
    }
    return shows_any;
  }

  const Observation* stuck() const {
    const auto found = std::ranges::find(open_, Kind::Stuck, &Observation::kind);
    return found == open_.end() ? nullptr : &*found;
  }

  void add_ending() { target_.findings.push_back(describe_ending(recording_, stuck())); }

  void settle_the_rest() {
    std::vector<std::string> optional;
    for (auto& [kind, finding, pid, is_last] : open_) {
      if (kind == Kind::Probe) add_once(optional, finding.missing);
      if (kind == Kind::Probe || kind == Kind::Stuck) continue;
      if (kind != Kind::Remark)
        finding.severity =
            kind == Kind::Latent && lacks_only_atomics(finding) ? Severity::Note : Severity::Warning;
      if (kind == Kind::Refusal) finding.evidence.emplace_back("The program went on without it.");
      if (kind == Kind::Death)
        finding.evidence.emplace_back("That ended one of the command's processes, and the command went on.");
      if (kind == Kind::Latent) finding.evidence.emplace_back("This run made no such call.");
      target_.findings.push_back(std::move(finding));
    }
    if (!optional.empty())
      note(format("{} {} looked for, not found, and taken to be optional", list_of(optional, optional.size()),
                  optional.size() == 1 ? "was" : "were"));
  }

  const Recording& recording_;
  const ChildOutcome& outcome_;
  const Checker& checker_;
  std::vector<Observation> open_;               // Not yet given a severity.
  std::map<std::string, std::string> modules_;  // From a finding's root to the last name of its module.
  Target target_;
};

}  // namespace

Target judge_run(const Recording& recording, const Checker& checker) {
  return RunJudge(recording, checker).run();
}

}  // namespace ldwhy
