#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <functional>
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

struct SystemCall {
  uint64_t number = 0;
  std::array<uint64_t, 6> arguments{};
};

// The kernel's ERESTARTNOHAND. With this result it repeats a call, unless a signal's handler runs.
inline constexpr int64_t kRestartUnlessHandled = -514;

// Whether programs with this e_machine and class can be watched from here.
bool can_watch_machine(uint16_t machine, bool wide);
std::optional<Registers> read_registers(pid_t thread);
bool set_breakpoints(pid_t thread, const Breakpoints& before, const Breakpoints& after);
// Whether a thread that is resumed at a breakpoint stops there again.
bool must_step_past_breakpoints();
// The number that a call of a 32-bit program has here, if it is one that matters to signals.
uint64_t native_call_number(uint64_t number);
// The call that a signal has just cut short. On AArch64 that shows only in the stop at the call's end, and
// the first argument is lost.
std::optional<SystemCall> interrupted_call(pid_t thread);
void set_call_result(pid_t thread, int64_t result);
// For a thread that has got a signal. If it has just written less than it meant to, and `is_wanted` agrees
// for the descriptor, it will write the rest. The result, null otherwise, takes it back, and can add what was
// written.
std::function<void(bool)> redirect_to_rest_of_write(pid_t thread, const std::function<bool(int)>& is_wanted);
// For a thread that is entering a system call: the address of the instruction that makes it.
uint64_t call_instruction(pid_t thread);
// Points the thread at such an instruction to call rt_sigaction for SIGTRAP, has `run` take it through the
// call, and puts its registers back.
bool call_trap_sigaction(pid_t thread, uint64_t instruction, uint64_t new_action, uint64_t old_action,
                         const std::function<bool()>& run);
// For a thread that is stopped at the end of an exec: it calls execve with these instead of starting.
bool redirect_to_execve(pid_t thread, const std::array<uint64_t, 3>& arguments);

}  // namespace ldwhy
