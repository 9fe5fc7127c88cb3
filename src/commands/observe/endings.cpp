#include "commands/observe/endings.hpp"

#include <csignal>
#include <cstring>

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string fate_of(const Recording& recording) {
  const ChildOutcome& outcome = recording.outcome;
  if (outcome.timed_out) return format("was stopped at the time limit of {} s", recording.seconds);
  if (outcome.interrupted) return "was interrupted";
  if (outcome.signal == 0) return format("exited with status {}", outcome.status);
  return format("was killed by signal {} ({})", outcome.signal, strsignal(outcome.signal));
}

Finding describe_ending(const Recording& recording, const Observation* stuck) {
  const ChildOutcome& outcome = recording.outcome;
  const std::string module = recording.journal ? recording.journal->unfinished : "";
  Finding finding{.message =
                      format("{} {}", recording.journal ? "Python" : "the command", fate_of(recording))};
  if (stuck) {
    const std::string& known = stuck->finding.object;
    finding.object = known.empty() ? stuck->finding.chain[0] : known;
    finding.message += format(" in a constructor of {}{}", base_name(finding.object),
                              known.empty() ? " or of a library that it needs" : "");
    finding.evidence.push_back(format(
        "The loader had mapped and bound {}, and was running its start-up code.", stuck->finding.chain[0]));
  } else if (!module.empty()) {
    finding.message += format(" while it imported {}", module);
  } else if ((outcome.signal == 0 || outcome.was_stopped()) &&
             (!recording.journal || !recording.journal->interpreter.empty() || outcome.was_stopped())) {
    // A server that runs until it is stopped, or a test that fails, is not a failure to load.
    finding.severity = outcome.timed_out ? Severity::Warning : Severity::Note;
    if (outcome.trace.unwatched.empty()) finding.message += ", and no failed load explains that";
  }
  if (outcome.interrupted && !outcome.timed_out) finding.severity = Severity::Note;  // Wherever it was.
  finding.root = finding.message;
  if (outcome.signal == SIGILL) {
    finding.cause = Cause::CpuLevel;
    finding.confidence = Confidence::Likely;
    finding.evidence.emplace_back("Code built with AVX or -march=native on a newer machine does that.");
    finding.fixes.push_back({"use a build for this processor"});
  }
  if (outcome.timed_out) {
    finding.fixes.push_back({"if it only needs longer, raise --timeout"});
  } else if (finding.severity == Severity::Error) {
    finding.fixes.push_back({"run it under gdb to see where it stops"});
  }
  return finding;
}

std::vector<std::string> gaps_in(const Recording& recording) {
  std::vector<std::string> gaps;
  if (recording.outcome.start_error != 0) return gaps;
  std::map<std::string, std::vector<std::string>> programs;
  for (const Unwatched& one : recording.outcome.trace.unwatched)
    add_once(programs[one.reason], one.program.empty() ? recording.program : one.program);
  for (const auto& [reason, names] : programs)
    gaps.push_back(format("{} ran unwatched: {}", list_of(names), reason));
  if (recording.outcome.was_stopped()) {
    gaps.push_back(format("the record is incomplete: the command {}", fate_of(recording)));
  } else if (recording.journal && !recording.journal->is_whole) {
    gaps.emplace_back("the record is incomplete: Python did not report the end of its imports");
  }
  return gaps;
}

Finding describe_failed_import(const FailedImport& failure, const std::string& interpreter) {
  Finding finding{.message = format("import {} raised {}, and not because a library was refused",
                                    failure.module, failure.exception),
                  .evidence = {format("{}: {}", failure.exception,
                                      trim(failure.message).substr(0, trim(failure.message).find('\n')))},
                  .fixes = {{"read the traceback on standard error"}},
                  .root = failure.module};
  const auto quoted = split(failure.message, "'");
  if (failure.exception == "ModuleNotFoundError" && quoted.size() > 2) {
    finding.cause = Cause::NotInstalled;
    finding.message = format("the module {} is not installed for {}", quoted[1], interpreter);
    finding.evidence.emplace_back(
        "Where Python looked, there is no extension file of that name for any release.");
    finding.fixes = {{"install or build the package that has it"},
                     {"name another interpreter with --python"}};
  }
  return finding;
}

}  // namespace ldwhy
