#pragma once

#include <string>
#include <vector>

namespace ldwhy {

struct Subprocess {
  std::vector<std::string> command;  // The first word is looked up in PATH if it has no slash.
  std::string directory{};           // Empty for ldwhy's own.
  // NAME=VALUE, or NAME to unset it, on top of ldwhy's own environment. The first for a name counts.
  std::vector<std::string> variables{};
  // If set, the kernel holds it to that. Where it cannot, the start fails with ENOTSUP.
  std::string only_writable_folder{};
};

struct SubprocessResult {
  int start_error = 0;  // The errno, if it could not be started.
  int status = 0;       // As a shell gives it: 127 if it did not start, and 128 + N after signal N.
  int signal = 0;
  std::string out{};
  std::string err{};

  bool succeeded() const { return status == 0; }
};

// Runs it to its end, without a shell and with nothing on its standard input. If a signal interrupts ldwhy,
// it is ended with its descendants.
SubprocessResult run_subprocess(const Subprocess& subprocess);

// Runs it with ldwhy's own streams, variables and terminal. If its reader has left, ldwhy ends as it did.
SubprocessResult run_in_foreground(const std::vector<std::string>& command);

constexpr int kIllegalInstruction = 4;
std::string describe_signal(int signal);
// Whether a process that dies of it was ended by someone else, or by a limit.
bool is_ending_from_outside(int signal);

}  // namespace ldwhy
