#include "cli/watched_child.hpp"

#include <cstring>

#include "cli/deliver.hpp"
#include "cli/workspace.hpp"
#include "observe/judge_run.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {

void WatchedChild::declare(CommandLine& line) {
  line.number("--timeout", seconds_, "SECONDS",
              "When to stop it and all that it started (default: 120; 0 for never)");
  line.output_options();
  line.variables_option();
  line.search_option();
  line.policy_options();
}

ChildRequest WatchedChild::request(const Words& command, const Options& options) const {
  const Workspace& workspace = Workspace::open(options);
  std::string program = find_in_path(command[0], workspace.system.settings.variables.get("PATH"));
  if (program.empty()) throw UsageError(format("{}: no such program", command[0]));
  return {std::move(program), command, options.variables, seconds_};
}

int deliver_run(const Recording& recording, const Words& words, const Options& options) {
  const Workspace& workspace = Workspace::open(options);
  const int error = recording.outcome.start_error;
  if (error != 0 && error != ENOENT && error != ENOEXEC && error != ELIBBAD &&
      !workspace.system.is_mounted_noexec(recording.program))
    throw UsageError(format("{}: {}", recording.program, std::strerror(error)));
  CheckSettings settings = workspace.checker.settings();
  if (recording.journal && workspace.system.files.exists(recording.journal->interpreter))
    settings.python = recording.journal->interpreter;
  Target target = judge_run(recording, Checker(workspace.inventory, settings));
  Words quoted;
  for (const std::string& word : words) quoted.push_back(shell_quoted(word));
  target.path = join(quoted, " ");
  return deliver({{std::move(target)}, {}, Question::Runs}, workspace.policy, options);
}

}  // namespace ldwhy
