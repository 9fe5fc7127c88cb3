#include "commands/observe/judge_run.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/runs.hpp"
#include "os/own_windows.hpp"
#include "os/subprocess.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {

Fact fate_of(const Recording& recording) {
  const ChildOutcome& outcome = recording.outcome;
  if (kRunsOnWindows && outcome.signal != 0 && !outcome.was_stopped())
    return fact::crashed(describe_signal(outcome.signal));
  return fact::fate(outcome.timed_out ? format("{}", recording.request.seconds) : "", outcome.interrupted,
                    outcome.status, outcome.signal, describe_signal(outcome.signal));
}

Finding describe_ending(const Recording& recording, const Finding* stuck) {
  const auto& [request, outcome, journal] = recording;
  Finding finding;
  Fact circumstance;
  if (stuck) {
    finding.object = stuck->object.empty() ? stuck->chain[0] : stuck->object;
    circumstance = fact::in_constructor(finding.object, !stuck->object.empty());
    finding.add(fact::was_initialising(stuck->chain[0]));
  } else if (journal && !journal->unfinished.empty()) {
    circumstance = fact::while_importing(journal->unfinished);
  } else if (outcome.was_stopped() || (outcome.signal == 0 && (!journal || !journal->interpreter.empty()))) {
    // A server that runs until it is stopped, or a test that fails, is not a failure to load.
    finding.severity = outcome.timed_out ? Severity::Warning : Severity::Note;
    if (outcome.trace.unwatched.empty()) circumstance = fact::with_no_failed_load();
  }
  if (outcome.interrupted && !outcome.timed_out) finding.severity = Severity::Note;  // Wherever it was.
  finding.message = fact::ended(journal.has_value(), fate_of(recording), circumstance);
  if (outcome.signal == kIllegalInstruction) {
    finding.cause = Cause::CpuLevel;
    finding.confidence = Confidence::Likely;
    finding.add(fact::usual_illegal_instruction());
    finding.add(remedy::use_baseline_build(""));
  }
  if (outcome.timed_out || finding.severity == Severity::Error)
    finding.add(outcome.timed_out ? remedy::raise_timeout()
                : kRunsOnWindows  ? remedy::use_fault_handler()
                                  : remedy::use_debugger());
  return finding;
}

Facts gaps_in(const Recording& recording) {
  const auto& [request, outcome, journal] = recording;
  Facts gaps;
  if (outcome.start_error != 0) return gaps;
  Facts obstacles;
  for (const Unwatched& one : outcome.trace.unwatched) add_once(obstacles, one.obstacle);
  for (const Fact& reason : obstacles) {
    Strings programs;
    for (const Unwatched& one : outcome.trace.unwatched) {
      if (one.obstacle == reason) add_once(programs, one.program.empty() ? request.program : one.program);
    }
    gaps.push_back(fact::ran_unwatched(programs, reason));
  }
  if (outcome.was_stopped() || (journal && !journal->is_whole))
    gaps.push_back(fact::record_is_incomplete(outcome.was_stopped() ? fate_of(recording) : Fact()));
  return gaps;
}

Finding describe_failed_import(const FailedImport& failure, const std::string& interpreter) {
  Finding finding{
      .message = fact::is_not_from_refusal(fact::import_raised(failure.module, failure.exception)),
      .remedies = {remedy::read_traceback()},
      .root = failure.module};
  finding.add(fact::quotation(format("{}: {}", failure.exception, split(trim(failure.message), "\n")[0])));
  const auto quoted = split(failure.message, "'");
  if (failure.exception == "ModuleNotFoundError" && quoted.size() > 2) {
    finding.cause = Cause::NotInstalled;
    finding.message = fact::module_is_not_installed(quoted[1], interpreter);
    finding.add(fact::has_no_extension_file());
    finding.remedies = {remedy::install_module(), remedy::name_other_python()};
  }
  return finding;
}

}  // namespace ldwhy
