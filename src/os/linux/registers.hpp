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
  uint64_t number = 0;  // ldwhy's own, also for a 32-bit program.
  std::array<uint64_t, 6> arguments{};

  bool operator==(const SystemCall&) const = default;
};

// At the start of a system call, or at its end, where only the result and the addresses hold.
struct CallRegisters {
  SystemCall call;
  int64_t result = 0;
  uint64_t instruction = 0;  // The one that makes the call.
  uint64_t stack = 0;
};

// The kernel's ERESTARTNOHAND. With this result it repeats a call, unless a signal's handler runs.
inline constexpr int64_t kRestartUnlessHandled = -514;

// Whether programs with this e_machine and class can be watched from here.
bool can_watch_machine(uint16_t machine, bool wide);
std::optional<Registers> read_registers(pid_t thread);
bool set_breakpoints(pid_t thread, const Breakpoints& before, const Breakpoints& after);
// Whether a thread that is resumed at a breakpoint stops there again.
bool must_step_past_breakpoints();

std::optional<CallRegisters> read_call(pid_t thread);
void set_call_result(pid_t thread, int64_t result);
// Once resumed, the thread makes this call with that instruction.
bool point_at_call(pid_t thread, uint64_t instruction, const SystemCall& call);
// Returns what undoes that, and any call that was made since.
std::function<void()> save_call_registers(pid_t thread);

}  // namespace ldwhy
