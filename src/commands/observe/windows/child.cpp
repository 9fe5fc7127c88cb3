#include "commands/observe/trace/child.hpp"

#include "os/timed_child.hpp"

namespace ldwhy {

// The trace stays empty.
ChildOutcome run_child(const ChildRequest& request) {
  Subprocess child{.command = request.arguments,
                   .variables = {request.variables.rbegin(), request.variables.rend()}};
  child.command[0] = request.program;
  TimedOutcome timed = run_timed_child(child, request.seconds);
  return {.pid = timed.pid,
          .start_error = timed.start_error,
          .status = static_cast<int>(timed.exit_code),
          .signal = signal_of(timed.exit_code),
          .timed_out = timed.timed_out,
          .interrupted = timed.interrupted,
          .output = std::move(timed.output)};
}

}  // namespace ldwhy
