#include "observe/trace/registers.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <cerrno>
#include <csignal>
#include <cstddef>

#include "observe/trace/process_view.hpp"

namespace ldwhy {

#if defined(__x86_64__) && defined(__LP64__)

constexpr uint64_t kCodeSegmentOf32Bits = 0x23;
constexpr uint64_t kSigactionOf32Bits = 174;

bool can_watch_machine(uint16_t machine, bool wide) { return machine == (wide ? EM_X86_64 : EM_386); }

std::optional<Registers> read_registers(pid_t thread) {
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

uint64_t native_call_number(uint64_t number) {
  switch (number) {
    case 3: return SYS_read;
    case 4: return SYS_write;
    case 6: return SYS_close;
    case kSigactionOf32Bits: return SYS_rt_sigaction;
    case 177: return SYS_rt_sigtimedwait;
    case 247: return SYS_io_getevents;
    case 256: return SYS_epoll_wait;
    case 319: return SYS_epoll_pwait;
    default: return ~number;
  }
}

std::optional<SystemCall> interrupted_call(pid_t thread) {
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0 || static_cast<int32_t>(all.orig_rax) < 0 ||
      static_cast<int64_t>(all.rax) != -EINTR)
    return std::nullopt;
  if (all.cs == kCodeSegmentOf32Bits)
    return SystemCall{native_call_number(all.orig_rax),
                      {all.rbx, all.rcx, all.rdx, all.rsi, all.rdi, all.rbp}};
  return SystemCall{all.orig_rax, {all.rdi, all.rsi, all.rdx, all.r10, all.r8, all.r9}};
}

void set_call_result(pid_t thread, int64_t result) {
  ptrace(PTRACE_POKEUSER, thread, offsetof(user, regs.rax), result);
}

std::function<void(bool)> redirect_to_rest_of_write(pid_t thread, const std::function<bool(int)>& is_wanted) {
  user_regs_struct saved{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &saved) != 0 || saved.cs == kCodeSegmentOf32Bits ||
      (saved.orig_rax != SYS_write && saved.orig_rax != SYS_sendto) || static_cast<int64_t>(saved.rax) <= 0 ||
      saved.rax >= saved.rdx || !is_wanted(static_cast<int>(saved.rdi)))
    return nullptr;
  user_regs_struct all = saved;
  all.rip -= 2;
  all.rax = saved.orig_rax;
  all.rsi += saved.rax;
  all.rdx -= saved.rax;
  ptrace(PTRACE_SETREGS, thread, nullptr, &all);
  return [thread, saved](bool has_run) mutable {
    const auto now = read_registers(thread);
    if (has_run && now && static_cast<int64_t>(now->result) > 0) saved.rax += now->result;
    ptrace(PTRACE_SETREGS, thread, nullptr, &saved);
  };
}

uint64_t call_instruction(pid_t thread) {
  const auto registers = read_registers(thread);
  return registers ? registers->instruction - 2 : 0;
}

bool call_trap_sigaction(pid_t thread, uint64_t instruction, uint64_t new_action, uint64_t old_action,
                         const std::function<bool()>& run) {
  user_regs_struct saved{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &saved) != 0) return false;
  user_regs_struct all = saved;
  const bool wide = all.cs != kCodeSegmentOf32Bits;
  all.rip = instruction;
  all.rax = wide ? SYS_rt_sigaction : kSigactionOf32Bits;
  (wide ? all.rdi : all.rbx) = SIGTRAP;
  (wide ? all.rsi : all.rcx) = new_action;
  all.rdx = old_action;
  (wide ? all.r10 : all.rsi) = sizeof(uint64_t);
  return ptrace(PTRACE_SETREGS, thread, nullptr, &all) == 0 && run() &&
         ptrace(PTRACE_SETREGS, thread, nullptr, &saved) == 0;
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

uint64_t native_call_number(uint64_t number) { return ~number; }

std::optional<SystemCall> interrupted_call(pid_t thread) {
  user_regs_struct all{};
  int number = -1;
  iovec place{&all, sizeof all};
  iovec place_of_number{&number, sizeof number};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0 ||
      static_cast<int64_t>(all.regs[0]) != -EINTR ||
      ptrace(PTRACE_GETREGSET, thread, NT_ARM_SYSTEM_CALL, &place_of_number) != 0 || number < 0)
    return std::nullopt;
  return SystemCall{all.regs[8], {0, all.regs[1], all.regs[2], all.regs[3], all.regs[4], all.regs[5]}};
}

void set_call_result(pid_t thread, int64_t result) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return;
  all.regs[0] = static_cast<uint64_t>(result);
  ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place);
}

uint64_t call_instruction(pid_t thread) {
  const auto registers = read_registers(thread);
  return registers ? registers->instruction - 4 : 0;
}

bool call_trap_sigaction(pid_t thread, uint64_t instruction, uint64_t new_action, uint64_t old_action,
                         const std::function<bool()>& run) {
  user_regs_struct saved{};
  iovec place_of_saved{&saved, sizeof saved};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place_of_saved) != 0) return false;
  user_regs_struct all = saved;
  iovec place{&all, sizeof all};
  all.pc = instruction;
  all.regs[8] = SYS_rt_sigaction;
  all.regs[0] = SIGTRAP;
  all.regs[1] = new_action;
  all.regs[2] = old_action;
  all.regs[3] = sizeof(uint64_t);
  return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place) == 0 && run() &&
         ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place_of_saved) == 0;
}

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
uint64_t native_call_number(uint64_t number) { return ~number; }
std::optional<SystemCall> interrupted_call(pid_t /*thread*/) { return std::nullopt; }
void set_call_result(pid_t /*thread*/, int64_t /*result*/) {}
uint64_t call_instruction(pid_t /*thread*/) { return 0; }
bool call_trap_sigaction(pid_t /*thread*/, uint64_t /*instruction*/, uint64_t /*new_action*/,
                         uint64_t /*old_action*/, const std::function<bool()>& /*run*/) {
  return false;
}
bool redirect_to_execve(pid_t /*thread*/, const std::array<uint64_t, 3>& /*arguments*/) { return false; }

#endif

#if !defined(__x86_64__) || !defined(__LP64__)
// It needs the call's first argument, which AArch64 has overwritten by then.
std::function<void(bool)> redirect_to_rest_of_write(pid_t /*thread*/,
                                                    const std::function<bool(int)>& /*is_wanted*/) {
  return nullptr;
}
#endif

}  // namespace ldwhy
