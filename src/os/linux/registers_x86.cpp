#include "os/linux/registers.hpp"

#if defined(__x86_64__) && defined(__LP64__)

#include <elf.h>
#include <linux/net.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "os/linux/process_view.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kCodeSegmentOf32Bits = 0x23;
constexpr uint64_t kSocketCallOf32Bits = 102;
constexpr uint64_t kIpcCallOf32Bits = 117;
constexpr uint16_t kIpcSemtimedop = 4;

struct Alias {
  uint64_t narrow;
  uint64_t native;
};

// Those that tracing looks at.
constexpr auto kCallsOf32Bits = std::to_array<Alias>({{3, SYS_read},
                                                      {4, SYS_write},
                                                      {6, SYS_close},
                                                      {11, SYS_execve},
                                                      {26, SYS_ptrace},
                                                      {119, SYS_rt_sigreturn},
                                                      {120, SYS_clone},
                                                      {145, SYS_readv},
                                                      {146, SYS_writev},
                                                      {173, SYS_rt_sigreturn},
                                                      {174, SYS_rt_sigaction},
                                                      {175, SYS_rt_sigprocmask},
                                                      {177, SYS_rt_sigtimedwait},
                                                      {187, SYS_sendfile},
                                                      {192, SYS_mmap},
                                                      {239, SYS_sendfile},
                                                      {247, SYS_io_getevents},
                                                      {256, SYS_epoll_wait},
                                                      {295, SYS_openat},
                                                      {319, SYS_epoll_pwait},
                                                      {355, SYS_getrandom},
                                                      {358, SYS_execveat},
                                                      {362, SYS_connect},
                                                      {364, SYS_accept4},
                                                      {366, SYS_setsockopt},
                                                      {369, SYS_sendto},
                                                      {370, SYS_sendmsg},
                                                      {371, SYS_recvfrom},
                                                      {372, SYS_recvmsg},
                                                      {377, SYS_copy_file_range}});
constexpr auto kSocketCalls = std::to_array<Alias>({{SYS_CONNECT, SYS_connect},
                                                    {SYS_ACCEPT, SYS_accept},
                                                    {SYS_SEND, SYS_sendto},
                                                    {SYS_RECV, SYS_recvfrom},
                                                    {SYS_SENDTO, SYS_sendto},
                                                    {SYS_RECVFROM, SYS_recvfrom},
                                                    {SYS_SETSOCKOPT, SYS_setsockopt},
                                                    {SYS_SENDMSG, SYS_sendmsg},
                                                    {SYS_RECVMSG, SYS_recvmsg},
                                                    {SYS_ACCEPT4, SYS_accept4}});

uint64_t native_number(std::span<const Alias> aliases, uint64_t narrow) {
  const auto found = std::ranges::find(aliases, narrow, &Alias::narrow);
  return found == aliases.end() ? ~narrow : found->native;
}

std::array<unsigned long long*, 6> arguments_in(user_regs_struct& all) {
  if (all.cs == kCodeSegmentOf32Bits) return {&all.rbx, &all.rcx, &all.rdx, &all.rsi, &all.rdi, &all.rbp};
  return {&all.rdi, &all.rsi, &all.rdx, &all.r10, &all.r8, &all.r9};
}

SystemCall as_native(pid_t thread, SystemCall call) {
  for (uint64_t& argument : call.arguments) argument = static_cast<uint32_t>(argument);
  if (const auto& [kind, set, count, unused, operations, limit] = call.arguments;
      call.number == kIpcCallOf32Bits && static_cast<uint16_t>(kind) == kIpcSemtimedop)
    return {SYS_semtimedop, {set, operations, count, limit}};
  if (call.number != kSocketCallOf32Bits) return {native_number(kCallsOf32Bits, call.number), call.arguments};
  SystemCall inner{native_number(kSocketCalls, call.arguments[0])};
  std::ranges::copy(ProcessView(thread, false).words(call.arguments[1], inner.arguments.size()),
                    inner.arguments.begin());
  return inner;
}

}  // namespace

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

std::optional<CallRegisters> read_call(pid_t thread) {
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0) return std::nullopt;
  SystemCall call{all.orig_rax};
  std::ranges::transform(arguments_in(all), call.arguments.begin(), [](const auto* value) { return *value; });
  return CallRegisters{all.cs == kCodeSegmentOf32Bits ? as_native(thread, call) : call,
                       static_cast<int64_t>(all.rax), all.rip - 2, all.rsp};
}

void set_call_result(pid_t thread, int64_t result) {
  ptrace(PTRACE_POKEUSER, thread, offsetof(user, regs.rax), result);
}

bool point_at_call(pid_t thread, uint64_t instruction, const SystemCall& call) {
  user_regs_struct all{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &all) != 0) return false;
  all.rip = instruction;
  all.rax = call.number;
  if (all.cs == kCodeSegmentOf32Bits) {
    // Of two forms of one call, the one that it has just made.
    all.rax = native_number(kCallsOf32Bits, all.orig_rax) == call.number
                  ? all.orig_rax
                  : std::ranges::find(kCallsOf32Bits, call.number, &Alias::native)->narrow;
  }
  for (size_t i = 0; i < call.arguments.size(); ++i) *arguments_in(all)[i] = call.arguments[i];
  return ptrace(PTRACE_SETREGS, thread, nullptr, &all) == 0;
}

std::function<void()> save_call_registers(pid_t thread) {
  user_regs_struct saved{};
  ptrace(PTRACE_GETREGS, thread, nullptr, &saved);
  return [thread, saved] { ptrace(PTRACE_SETREGS, thread, nullptr, &saved); };
}

}  // namespace ldwhy

#endif
