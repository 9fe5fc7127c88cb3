#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>

// All that tracing needs to know of the processor. Each function is for a thread that is stopped.
namespace ldwhy {

// Addresses in the processor's debug registers, of which x86 has four; 0 for none. Unlike a trap instruction,
// they change no byte of the program, and a fork does not inherit them.
using Breakpoints = std::array<uint64_t, 4>;

struct Registers {
  uint64_t instruction = 0;
  uint64_t stack = 0;
  uint64_t result = 0;
  // These two hold at the first instruction of a function.
  uint64_t return_address = 0;
  std::array<uint64_t, 2> arguments{};
};

// Whether programs with this e_machine and class can be watched from here.
bool can_watch_machine(uint16_t machine, bool wide);
std::optional<Registers> read_registers(pid_t thread);
bool set_breakpoints(pid_t thread, const Breakpoints& before, const Breakpoints& after);
// Whether a thread that is resumed at a breakpoint stops there again.
bool must_step_past_breakpoints();
// A traced thread is woken even by a signal that it ignores, and a few calls, such as epoll_wait, then fail
// with EINTR. This has the kernel repeat such a call, unless a handler runs.
void repeat_interrupted_call(pid_t thread);
// For a thread that is stopped at the end of an exec: it calls execve with these instead of starting.
bool redirect_to_execve(pid_t thread, const std::array<uint64_t, 3>& arguments);

}  // namespace ldwhy
