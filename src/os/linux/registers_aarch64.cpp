#include "os/linux/registers.hpp"

#if defined(__aarch64__)

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <algorithm>

namespace ldwhy {
namespace {

constexpr size_t kNumberRegister = 8;

std::optional<user_regs_struct> read_all(pid_t thread) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return std::nullopt;
  return all;
}

// The kernel lends x7 to the tracer during a call, so a whole set must not be carried to another stop.
template <class Change>
bool change_registers(pid_t thread, const Change& change) {
  std::optional<user_regs_struct> all = read_all(thread);
  if (!all) return false;
  change(*all);
  iovec place{&*all, sizeof *all};
  return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &place) == 0;
}

SystemCall call_in(const user_regs_struct& all) {
  SystemCall call{all.regs[kNumberRegister]};
  std::copy_n(all.regs, call.arguments.size(), call.arguments.begin());
  return call;
}

}  // namespace

bool can_watch_machine(uint16_t machine, bool wide) { return machine == EM_AARCH64 && wide; }

std::optional<Registers> read_registers(pid_t thread) {
  constexpr size_t kLinkRegister = 30;
  const auto all = read_all(thread);
  if (!all) return std::nullopt;
  return Registers{all->pc, all->sp, all->regs[0], all->regs[kLinkRegister], {all->regs[0], all->regs[1]}};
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

std::optional<CallRegisters> read_call(pid_t thread) {
  const auto all = read_all(thread);
  if (!all) return std::nullopt;
  return CallRegisters{call_in(*all), static_cast<int64_t>(all->regs[0]), all->pc - 4, all->sp};
}

void set_call_result(pid_t thread, int64_t result) {
  change_registers(thread, [&](user_regs_struct& all) { all.regs[0] = static_cast<uint64_t>(result); });
}

bool point_at_call(pid_t thread, uint64_t instruction, const SystemCall& call) {
  return change_registers(thread, [&](user_regs_struct& all) {
    all.pc = instruction;
    all.regs[kNumberRegister] = call.number;
    std::ranges::copy(call.arguments, all.regs);
  });
}

std::function<void()> save_call_registers(pid_t thread) {
  const user_regs_struct saved = read_all(thread).value_or(user_regs_struct{});
  return [thread, saved] { point_at_call(thread, saved.pc, call_in(saved)); };
}

}  // namespace ldwhy

#endif
