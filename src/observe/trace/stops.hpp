#pragma once

#include <csignal>
#include <optional>

#include "observe/trace/process_view.hpp"
#include "observe/trace/registers.hpp"

// What ptrace tells of a thread that is stopped.
namespace ldwhy {

inline constexpr int kSystemCallStop = SIGTRAP | 0x80;

// The PTRACE_EVENT of a status from waitpid, or 0.
inline int event_of(int status) { return status >> 16; }
unsigned long event_message(pid_t thread);
siginfo_t signal_of(pid_t thread);

// Linux 5.3 brought that.
bool can_read_system_calls(pid_t thread);
// Nothing at the end of a call.
std::optional<SystemCall> system_call_entered(pid_t thread);
// What the call writes to standard output or standard error.
std::string text_printed_by(const SystemCall& call, const ProcessView& process);

// Whether the call opens a shared library, or maps a file's code.
bool reaches_for_library(const SystemCall& call, const ProcessView& process);

// Whether a breakpoint or a step has trapped, and another stop was reported first.
bool has_trap_pending(pid_t thread);

}  // namespace ldwhy
