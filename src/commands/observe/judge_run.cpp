#include "commands/observe/judge_run.hpp"

#include "commands/explain/explain.hpp"
#include "commands/observe/bundles.hpp"
#include "commands/observe/replay.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/review.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/installed.hpp"
#include "findings/facts/runs.hpp"
#include "findings/finding.hpp"
#include "inventory/package_records.hpp"
#include "loader/windows/paths.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = Observation::Kind;

bool accounts_for(const Findings& findings, const PastedError& error) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    // Qt keeps the loader's reason to itself.
    if (error.complaint == Complaint::QtPlugin)
      return !finding.chain.empty() && contains(finding.chain[0], "/libq" + error.symbol);
    const bool is_of_load = is_from_loader(error.complaint) || is_from_host(error.complaint) ||
                            error.complaint == Complaint::NoNativeMethod;
    return is_of_load && accounts_for(finding, error);
  });
}

bool is_mentioned(const Observation& one, const PastedLog& log) {
  return std::ranges::any_of(log.errors, [&](const PastedError& error) {
    return accounts_for(one.findings, error) || accounts_for(one.retries, error);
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

// A package that catches the loader's error mostly names the DLL in its own.
bool names_dll(std::string_view text, const Observation& one) {
  return kRunsOnWindows && !one.opened.empty() && contains(lowercase(text), lowercase(base_name(one.opened)));
}

class RunJudge {
 public:
  RunJudge(const Recording& recording, const Checker& checker)
      : recording_(recording), outcome_(recording.outcome), journal_(recording.journal), checker_(checker) {}

  Target run() && {
    replay_processes();
    if (journal_) {
      add_unused_extensions();
      for (const FailedImport& failure : journal_->failures) blame_for_import(failure);
      add_hollow_modules();
      importing_ = journal_->unfinished;
    }
    const bool has_ended_early = !journal_ || journal_->failures.empty() || !importing_.empty();
    if ((outcome_.failed() && has_ended_early && !blame_for_exit()) || outcome_.was_stopped()) {
      Finding ending = describe_ending(recording_, stuck());
      address_reader({checker_.inventory(), Depth::Full}, ending, true);
      report(std::move(ending));
    }
    if (!outcome_.failed() && !outcome_.trace.unwatched.empty())
      add_what_was_printed(outcome_.output, Severity::Warning);
    if (journal_ && journal_->failures.empty()) add_complaints_of_numpy();
    settle_the_rest();
    review();
    target_.findings = consolidate(std::move(target_.findings));
    for (Finding& finding : target_.findings) {
      if (finding.severity != Severity::Error) continue;
      target_.verdict = Verdict::Fails;
      // The program may have got over the same fault once before.
      std::erase_if(finding.evidence, [](const Fact& one) { return one.is(fact::went_on); });
      if (journal_) finding.modules = modules_failed_by(finding);
    }
    return std::move(target_);
  }

 private:
  Strings& modules_failed_by(const Finding& finding) {
    return failed_modules_[{finding.cause, finding.root.empty() ? finding.object : finding.root}];
  }

  void note_failed_module(const Finding& finding) {
    if (!importing_.empty()) add_once(modules_failed_by(finding), importing_);
  }

  void report(Finding finding) {
    if (finding.severity == Severity::Error) note_failed_module(finding);
    // Many processes of one command have the same things said of them.
    if (finding.cause != Cause::Assumption || !has(target_.findings, finding.message, &Finding::message))
      target_.findings.push_back(std::move(finding));
  }

  std::vector<RecordedProcess> processes() {
    std::vector<RecordedProcess> all = outcome_.trace.processes;
    const bool is_python = journal_ && !journal_->interpreter.empty();
    const std::string& program = is_python ? journal_->interpreter : recording_.request.program;
    const bool was_seen = std::ranges::any_of(all, [&](const RecordedProcess& process) {
      return is_python ? checker_.system().files.is_same_file(process.program, program)
                       : process.pid == outcome_.pid;
    });
    if (was_seen || (outcome_.trace.unwatched.empty() && !outcome_.start_error)) return all;
    if (const Binary* binary = checker_.system().open(program).or_empty();
        binary && !binary->machine().empty()) {
      all.push_back(suppose_process(program, is_python ? journal_->openings : std::vector<Opening>(),
                                    checker_.system()));
      all.back().pid = outcome_.pid;
      if (all.back().start == Progress::Refused && !outcome_.failed()) all.pop_back();
    }
    return all;
  }

  void replay_processes() {
    bool has_seen_interpreter = false;
    for (const RecordedProcess& process : processes()) {
      Replay result = replay(process, checker_);
      blame_leaked_path(process, checker_, outcome_.trace.gone, result);
      // A helper that was killed as it started says nothing of why the command failed.
      if (process.pid != outcome_.pid && !process.has_failed && !outcome_.was_stopped())
        std::erase_if(result.observations, [](const Observation& one) { return one.kind == Kind::Stuck; });
      // A version manager's script, which then starts the interpreter. On Windows only that is recorded.
      if (!kRunsOnWindows && journal_ && !journal_->interpreter.empty() && !has_seen_interpreter &&
          !checker_.system().files.is_same_file(process.program, journal_->interpreter))
        continue;
      has_seen_interpreter = true;
      if (process.is_static && process.pid == outcome_.pid)
        report(assumption_note(fact::has_no_loader_to_watch(process.program)));
      // An import fails in the interpreter, whatever helpers that has run, such as ctypes' ldconfig.
      const bool is_interpreter =
          journal_ && checker_.system().files.is_same_file(process.program, journal_->interpreter);
      for (Observation& one : result.observations) one.is_last &= is_interpreter || !process.was_got_over;
      append(observations_, result.observations);
      if (process.pid == outcome_.pid) target_.loaded = std::move(result.loaded);
    }
  }

  void add_unused_extensions() {
    for (const auto& [module, path] : journal_->unused) {
      if (!checker_.system().open(path)) continue;
      for (Finding& finding : checker_.judge(path, Depth::Full).findings) {
        // What the loader refused has been observed already.
        if (finding.cause != Cause::PythonMismatch || finding.lacking != Lacking::Nothing) continue;
        observations_.push_back({Kind::Refusal,
                                 {std::move(finding)},
                                 outcome_.pid,
                                 true,
                                 {},
                                 module.substr(module.rfind('.') + 1)});
      }
    }
  }

  // Makes errors of the observations that fit. Returns whether any did.
  bool blame(const std::function<bool(const Observation&)>& fits, const Fact& evidence = {}) {
    bool is_any = false;
    for (Observation& one : observations_) {
      const bool is_failure = one.kind == Kind::Death || one.kind == Kind::Refusal || one.kind == Kind::Probe;
      if (!is_failure || one.findings.empty() || !fits(one)) continue;
      for (Finding finding : one.findings) {
        finding.severity = Severity::Error;
        finding.add(evidence);
        one.is_blamed ? note_failed_module(finding) : report(std::move(finding));
      }
      is_any = one.is_blamed = true;
    }
    return is_any;
  }

  bool blame_last_refusal(const Fact& failure) {
    return blame(
        [](const Observation& one) { return one.kind == Kind::Refusal && one.is_last && !one.is_blamed; },
        fact::was_last_refusal(failure));
  }

  void blame_for_import(const FailedImport& failure) {
    importing_ = failure.module;
    std::string text;
    for (const std::string& frame : failure.frames)
      text += format("File '{}', in <module>\n", to_native_path(frame));
    text += format("{}: {}\n\n{}", failure.exception, failure.message, failure.chain);
    const PastedLog log = parse_log(text);
    const auto is_named = [&](const Observation& one) {
      return is_mentioned(one, log) || (!is_plain_bug(failure) && names_dll(failure.message, one)) ||
             (tells_of_failed_start_up(one.findings[0].loader_error) && tells_of_failed_start_up(text)) ||
             (!one.module.empty() && (contains(text, one.module + "'") || contains(text, one.module + ")")));
    };
    if (kRunsOnWindows && blame_packages_for_absence(failure, is_named)) return;
    if (blame(is_named) || add_what_was_printed(text, Severity::Error)) return;
    if (!is_plain_bug(failure) &&
        add_faults_of_packages({.frames = failure.frames, .modules = {failure.module}}))
      return;
    // An interrupt raises KeyboardInterrupt, or what a package has made of it.
    if (is_plain_bug(failure) || (!outcome_.interrupted && !blame_last_refusal(fact::import_raised(
                                                               failure.module, failure.exception))))
      report(describe_failed_import(failure, journal_->interpreter));
  }

  // The reports of the packages in the traceback that installed a file of this name, which is gone.
  Findings losses_of(const std::string& name, const FailedImport& failure,
                     const PythonEnvironment& python) const {
    const FileTree& files = checker_.system().files;
    const auto is_lost = [&](const RecordedFile& file) {
      return dll_key(base_name(file.path)) == dll_key(base_name(name)) && !files.exists(file.path);
    };
    Strings seen;
    Findings losses;
    for (const std::string& frame : failure.frames) {
      for (const Package& package : checker_.inventory().owners.in_environment(frame)) {
        if (has(seen, package.manifest)) continue;
        seen.push_back(package.manifest);
        if (std::ranges::none_of(files_of(files, package), is_lost)) continue;
        for (Target& target : check_installed(checker_, python, {package.name}).targets) {
          for (Finding& finding : target.findings) {
            if (finding.root == package.manifest && finding.message.is(fact::has_lost_files))
              losses.push_back(std::move(finding));
          }
        }
      }
    }
    return losses;
  }

  // A package that lacks its own DLL goes on to try other names and folders, which are not the cause.
  bool blame_packages_for_absence(const FailedImport& failure,
                                  const std::function<bool(const Observation&)>& is_named) {
    const auto& python = checker_.knowledge().named_python;
    std::vector<Observation*> absent;
    for (Observation& one : observations_) {
      if (one.findings.empty() || one.opened.empty()) continue;
      const bool fits = is_named(one) || (one.is_last && !is_plain_bug(failure));
      if (fits && one.is_absent) absent.push_back(&one);
    }
    if (!python || absent.empty() || outcome_.interrupted) return false;
    Findings faults;
    for (const Target& target :
         examine_import(checker_, *python, {.frames = failure.frames, .modules = {failure.module}}))
      append(faults, target.findings);
    const auto is_settled = [&] { return has(faults, true, &Finding::is_of_packages); };
    for (const Observation* one : absent) {
      if (!is_settled()) append(faults, losses_of(one->opened, failure, *python));
    }
    if (!is_settled()) return false;
    for (Finding& finding : faults) {
      finding.severity = Severity::Error;
      report(std::move(finding));
    }
    for (Observation* one : absent) one->findings.clear();
    blame(is_named);
    return true;
  }

  bool add_faults_of_packages(const FailedImportClues& clues) {
    const auto& python = checker_.knowledge().named_python;
    std::vector<Target> targets =
        python && !outcome_.interrupted ? examine_import(checker_, *python, clues) : std::vector<Target>();
    for (Target& target : targets) report(std::move(target.findings[0]));
    return !targets.empty();
  }

  void add_hollow_modules() {
    const auto& python = checker_.knowledge().named_python;
    for (const std::string& module : python ? journal_->modules : Strings()) {
      importing_ = module;
      for (Finding& finding : find_hollow_modules(checker_, *python, {module})) report(std::move(finding));
    }
  }

  // A package may print that it cannot use NumPy, and go on without.
  void add_complaints_of_numpy() {
    const auto& python = checker_.knowledge().named_python;
    const PastedLog log = parse_log(outcome_.output);
    const auto complaint = std::ranges::find(log.errors, Complaint::NumpyAbi, &PastedError::complaint);
    if (!python || complaint == log.errors.end() || complaint->host.empty()) return;
    for (Target& target : examine_import(
             checker_, *python,
             {.modules = journal_->modules, .host = complaint->host, .specifier = complaint->specifier})) {
      target.findings[0].severity = Severity::Warning;
      target.findings[0].modules.clear();
      report(std::move(target.findings[0]));
    }
  }

  bool blame_for_exit() {
    const PastedLog log = parse_log(outcome_.output);
    const auto is_named = [&](const Observation& one) { return !one.is_blamed && is_mentioned(one, log); };
    return blame(
               [&](const Observation& one) { return one.kind == Kind::Death && one.pid == outcome_.pid; }) ||
           blame([&](const Observation& one) {
             return one.kind == Kind::Death || (one.is_last && is_named(one));
           }) ||
           (!stuck() && (blame(is_named) || add_what_was_printed(printed(), Severity::Error) ||
                         blame_last_refusal(fact::ended(false, fate_of(recording_), {}))));
  }

  std::string printed() const {
    return outcome_.start_error ? shell_complaint(recording_.request.program, outcome_.start_error)
                                : outcome_.output;
  }

  // For the failures that the record does not hold. Returns whether the text shows any.
  bool add_what_was_printed(std::string_view text, Severity severity) {
    PastedLog log = parse_log(text);
    std::erase_if(log.errors, [&](const PastedError& error) {
      return is_from_build(error.complaint) || is_signal(error.complaint) ||
             std::ranges::any_of(observations_,
                                 [&](const Observation& one) { return accounts_for(one.retries, error); });
    });
    const NamedFiles here(checker_);
    bool shows_any = false;
    for (Target& target : explain_log(log, here)) {
      for (Finding& finding : target.findings) {
        const bool is_guessed_module = finding.cause == Cause::PythonMismatch &&
                                       finding.confidence == Confidence::Likely &&
                                       finding.loader_error.empty();
        if (finding.severity != Severity::Error || is_guessed_module) continue;
        std::erase_if(finding.remedies,
                      [](const Remedy& fix) { return fix.command.starts_with("ldwhy run"); });
        finding.severity = severity;
        report(std::move(finding));
        shows_any = true;
      }
    }
    return shows_any;
  }

  // It may give a finding another cause and root, by which its modules are known.
  void review() {
    std::vector<Strings> modules;
    for (const Finding& finding : target_.findings) modules.push_back(modules_failed_by(finding));
    Report report{{std::move(target_)}, {}, Question::Runs};
    review_packages(checker_, report);
    target_ = std::move(report.targets[0]);
    for (size_t i = 0; i < modules.size(); ++i) {
      for (const std::string& module : modules[i]) add_once(modules_failed_by(target_.findings[i]), module);
    }
    // What was got over comes after the failure that it is part of.
    sort_by_severity(target_.findings);
  }

  const Finding* stuck() const {
    const auto found = std::ranges::find(observations_, Kind::Stuck, &Observation::kind);
    return found == observations_.end() ? nullptr : &found->findings.front();
  }

  void settle_the_rest() {
    Strings optional;
    for (Observation& one : observations_) {
      if (one.is_blamed || one.kind == Kind::Stuck) continue;
      for (Finding& finding : one.findings) {
        if (one.kind == Kind::Probe) {
          add_once(optional, finding.missing.empty() ? finding.object : finding.missing);
          break;
        }
        if (one.kind != Kind::Remark) {
          const bool is_latent = one.kind == Kind::Latent;
          finding.severity = is_latent && lacks_only_atomics(finding) ? Severity::Note : Severity::Warning;
          finding.add(is_latent ? fact::was_not_called() : fact::went_on(one.kind == Kind::Death));
        }
        report(std::move(finding));
      }
    }
    if (!optional.empty()) report(assumption_note(fact::taken_as_optional(optional)));
  }

  const Recording& recording_;
  const ChildOutcome& outcome_;
  const std::optional<ImportJournal>& journal_;
  const Checker& checker_;
  std::vector<Observation> observations_;
  std::string importing_;  // The module whose failure is being explained.
  std::map<std::pair<Cause, std::string>, Strings> failed_modules_;  // By cause and root.
  Target target_;
};

}  // namespace

Target judge_run(const Recording& recording, const Checker& checker) {
  if (recording.outcome.trace.gone.empty()) return RunJudge(recording, checker).run();
  const RestoredMachine machine(checker, recording.outcome.trace.gone);
  Target target = RunJudge(recording, machine.checker()).run();
  for (Finding& finding : target.findings) machine.allow_for_absence(finding);
  return target;
}

}  // namespace ldwhy
