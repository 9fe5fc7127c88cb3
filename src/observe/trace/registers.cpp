#include "observe/trace/registers.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <cerrno>
#include <cstddef>

#include "observe/trace/process_view.hpp"

namespace ldwhy {

#if defined(__x86_64__) && defined(__LP64__)

bool can_watch_machine(uint16_t machine, bool wide) { return machine == (wide ? EM_X86_64 : EM_386); }

std::optional<Registers> read_registers(pid_t thread) {
  constexpr uint64_t kCodeSegmentOf32Bits = 0x23;
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0) return std::nullopt;
  const bool wide = all.cs != kCodeSegmentOf32Bits;
  std::vector<uint64_t> top = ProcessView(thread, wide).words(all.rsp, 3);
  top.resize(3);
  if (wide) return Registers{all.rip, all.rsp, all.rax, top[0], {all.rdi, all.rsi}};
  return Registers{all.rip, all.rsp, static_cast<uint32_t>(all.rax), top[0], {top[1], top[2]}};
}

bool set_breakpoints(pid_t thread, const Breakpoints& before, const Breakpoints& after) {
  constexpr size_t kControlRegister = 7;
  const auto set = [&](size_t index, uint64_t value) {
    return ptrace(PTRACE_POKEUSER, thread, offsetof(user, u_debugreg) + index * sizeof(uint64_t), value) == 0;
  };
  uint64_t was_enabled = 0;
  uint64_t enabled = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    if (after[i] != 0 && after[i] != before[i] && !set(i, after[i])) return false;
    was_enabled |= uint64_t{before[i] != 0} << 2 * i;
    enabled |= uint64_t{after[i] != 0} << 2 * i;
  }
  return (enabled == was_enabled && enabled != 0) || set(kControlRegister, enabled);
}

bool must_step_past_breakpoints() { return false; }

void repeat_interrupted_call(pid_t thread) {
  constexpr long kRestartUnlessHandled = -514;  // The kernel's ERESTARTNOHAND.
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) == 0 && static_cast<int32_t>(all.orig_rax) >= 0 &&
      static_cast<int64_t>(all.rax) == -EINTR)
    ptrace(PTRACE_POKEUSER, thread, offsetof(user, regs.rax), kRestartUnlessHandled);
}

bool redirect_to_execve(pid_t thread, const std::array<uint64_t, 3>& arguments) {
  constexpr uint64_t kCode = 0xf4'050f'0000003bb8;  // mov $SYS_execve, %eax; syscall; hlt
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0) return false;
  all.rdi = arguments[0];
  all.rsi = arguments[1];
  all.rdx = arguments[2];
  return ptrace(PTRACE_POKETEXT, thread, all.rip, kCode) == 0 &&
         ptrace(PTRACE_SETREGS, thread, nullptr, &all) == 0;
}

#elif defined(__aarch64__)

bool can_watch_machine(uint16_t machine, bool wide) { return machine == EM_AARCH64 && wide; }

std::optional<Registers> read_registers(pid_t thread) {
  constexpr size_t kLinkRegister = 30;
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return std::nullopt;
  return Registers{all.pc, all.sp, all.regs[0], all.regs[kLinkRegister], {all.regs[0], all.regs[1]}};
}

bool set_breakpoints(pid_t thread, const Breakpoints& /*before*/, const Breakpoints& after) {
  constexpr uint32_t kOneUserInstruction = 0xf << 5 | 2 << 1;
  struct Slot {
    uint64_t address;
    uint32_t control;
    uint32_t padding;
  };
  struct {
    uint64_t description;
    std::array<Slot, Breakpoints().size()> slots;
  } state{};  // The start of the kernel's user_hwdebug_state.
  for (size_t i = 0; i < after.size(); ++i)
    state.slots[i] = {after[i], kOneUserInstruction | (after[i] != 0), 0};
  iovec place{&state, sizeof state};
  return ptrace(PTRACE_SETREGSET, thread, NT_ARM_HW_BREAK, &place) == 0;
}

bool must_step_past_breakpoints() { return true; }

// By the time of the stop, this kernel has overwritten the call's first argument.
void repeat_interrupted_call(pid_t /*thread*/) {}

bool redirect_to_execve(pid_t thread, const std::array<uint64_t, 3>& arguments) {
  // mov x0, x3 (since x0 gets the result of the first exec); mov x8, SYS_execve; svc 0; udf
  constexpr std::array<uint64_t, 2> kCode{0xd2801ba8'aa0303e0, 0xd4000001};
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return false;
  all.regs[3] = arguments[0];
  all.regs[1] = arguments[1];
  all.regs[2] = arguments[2];
  return ptrace(PTRACE_POKETEXT, thread, all.pc, kCode[0]) == 0 &&
         ptrace(PTRACE_POKETEXT, thread, all.pc + sizeof kCode[0], kCode[1]) == 0 &&
         ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place) == 0;
}

#else

bool can_watch_machine(uint16_t /*machine*/, bool /*wide*/) { return false; }
std::optional<Registers> read_registers(pid_t /*thread*/) { return std::nullopt; }
bool set_breakpoints(pid_t /*thread*/, const Breakpoints& /*before*/, const Breakpoints& /*after*/) {
  return false;
}
bool must_step_past_breakpoints() { return false; }
void repeat_interrupted_call(pid_t /*thread*/) {}
bool redirect_to_execve(pid_t /*thread*/, const std::array<uint64_t, 3>& /*arguments*/) { return false; }

#endif

}  // namespace ldwhy
