#pragma once

#include <csignal>

#include "os/linux/process_view.hpp"
#include "os/linux/registers.hpp"

// What ptrace tells of a thread that is stopped.
namespace ldwhy {

inline constexpr int kSystemCallStop = SIGTRAP | 0x80;

// The PTRACE_EVENT of a status from waitpid, or 0.
inline int event_of(int status) { return status >> 16; }
unsigned long event_message(pid_t thread);
siginfo_t signal_of(pid_t thread);
// Whether it is stopped for a signal that it has taken, even if that is yet to be reported.
bool has_taken_signal(pid_t thread);

// What the call writes to standard output or standard error.
std::string text_printed_by(const SystemCall& call, const ProcessView& process);
// The program that the call is about to start, as the process would name it. Empty for any other call.
std::string program_started_by(const SystemCall& call, const ProcessView& process);

// Whether a breakpoint or a step has trapped, and another stop was reported first.
bool has_trap_pending(pid_t thread);

}  // namespace ldwhy
