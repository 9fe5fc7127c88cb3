#pragma once

#include <string>

#include "commands/observe/recorded_process.hpp"

namespace ldwhy {

struct ChildRequest {
  std::string program;                // A path.
  Strings arguments;                  // From argv[0].
  Strings variables;                  // NAME=VALUE, on top of ldwhy's own; the last of a name wins.
  double seconds = 0;                 // 0 for no limit.
  bool may_handle_interrupts = true;  // Otherwise Ctrl-C ends it, whatever it makes of SIGINT.
};

struct ChildOutcome {
  int pid = 0;
  int start_error = 0;
  int status = 0;
  int signal = 0;
  bool timed_out = false;
  bool interrupted = false;
  std::string output{};  // The end of what it printed, as far as that is known.
  RunRecord trace{};

  bool was_stopped() const { return timed_out || interrupted; }
  bool failed() const { return start_error != 0 || (!was_stopped() && (status != 0 || signal != 0)); }
};

// Runs and traces the child. It reads ldwhy's standard input, and all that it prints goes to ldwhy's standard
// error. At the time limit, or if ldwhy is told to stop, it is ended with all its descendants. Otherwise
// those that outlive it are let go. Throws SystemError.
ChildOutcome run_child(const ChildRequest& request);

}  // namespace ldwhy
