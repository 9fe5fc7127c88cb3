#include "cli/watched_child.hpp"

#include <cstring>

#include "cli/check_setup.hpp"
#include "cli/deliver.hpp"
#include "commands/observe/endings.hpp"
#include "commands/observe/judge_run.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {

void WatchedChild::declare(CommandLine& line) {
  const std::string help =
      format("When to stop it and all that it started (default: {}; 0 for never)", seconds_);
  line.number("--timeout", seconds_, "SECONDS", help.c_str());
  line.output_options();
  line.variables_option();
  line.search_option();
  line.policy_options();
}

ChildRequest WatchedChild::request(const Words& command, const Options& options) const {
  const CheckSetup& setup = CheckSetup::open(options);
  std::string program = find_in_path(command[0], setup.system.settings.variables.get("PATH"));
  if (program.empty()) throw UsageError(format("{}: no such program", command[0]));
  return {std::move(program), command, options.variables, seconds_};
}

int deliver_run(const Recording& recording, const Words& words, const Options& options) {
  const CheckSetup& setup = CheckSetup::open(options);
  const int error = recording.outcome.start_error;
  if (error != 0 && error != ENOENT && error != ENOEXEC && error != ELIBBAD &&
      !setup.system.files.is_mounted_noexec(recording.program))
    throw UsageError(format("{}: {}", recording.program, std::strerror(error)));
  CheckSettings settings = setup.checker.settings();
  if (recording.journal && setup.system.files.exists(recording.journal->interpreter))
    settings.python = recording.journal->interpreter;
  Target target = judge_run(recording, Checker(setup.inventory, settings));
  target.path = shell_command(words);
  Report report{{std::move(target)}, {}, Question::Runs};
  // A failure that was seen is an answer, whatever else was missed. Without one, a gap leaves no answer.
  setup.policy.apply(report);
  const bool has_failed = setup.policy.exit_status(report) != 0;
  for (const std::string& gap : gaps_in(recording)) {
    if (has_failed) {
      report.targets[0].findings.push_back(assumption_note(gap));
    } else {
      report.problems.push_back(gap);
    }
  }
  return deliver(std::move(report), setup.policy, options);
}

}  // namespace ldwhy
