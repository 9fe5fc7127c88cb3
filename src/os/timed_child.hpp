#pragma once

#include <cstdint>

#include "os/subprocess.hpp"

// Only in ldwhy.exe. On Linux the tracer runs such a child.
namespace ldwhy {

struct TimedOutcome {
  int pid = 0;
  int start_error = 0;
  uint32_t exit_code = 0;  // After a crash, the code of the exception.
  bool timed_out = false;
  bool interrupted = false;
  std::string output{};  // The end of what it printed.
};

// All that it prints goes to ldwhy's standard error. It is ended with its descendants at Ctrl-C, or after
// `seconds` unless that is 0.
TimedOutcome run_timed_child(const Subprocess& subprocess, double seconds);

// What describe_signal takes, if the process ended in an exception, and otherwise 0.
int signal_of(uint32_t exit_code);

}  // namespace ldwhy
