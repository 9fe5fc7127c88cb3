#include "os/linux/trap_keeper.hpp"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <tuple>
#include <utility>

#include "os/linux/stops.hpp"

namespace ldwhy {
namespace {

constexpr SignalSet kTrap = set_of(SIGTRAP);

SignalSet mask_of(pid_t thread) {
  SignalSet mask = 0;
  ptrace(PTRACE_GETSIGMASK, thread, sizeof mask, &mask);
  return mask;
}

void set_mask(pid_t thread, SignalSet mask) { ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask); }

// Nothing if it is being killed, which the supervisor is left to hear of.
std::optional<int> next_stop(pid_t thread) {
  // It cannot block: a leader that is killed is not reported until its other threads are reaped.
  for (; !ProcessView(thread).life().has_ended(); sched_yield()) {
    siginfo_t news{};
    if (waitid(P_PID, static_cast<id_t>(thread), &news, WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0) break;
    if (news.si_pid == 0) continue;
    const int event = news.si_status >> 8;
    int status = 0;
    if ((event != 0 && event != PTRACE_EVENT_STOP) || waitpid(thread, &status, __WALL | WNOHANG) != thread)
      break;
    return status;
  }
  return std::nullopt;
}

bool run_one_call(pid_t thread, int signal) {
  bool was_stopped = false;
  for (int ends = 0; ends < 2;) {
    if (ptrace(PTRACE_SYSCALL, thread, nullptr, long{signal}) != 0) return false;
    const std::optional<int> status = next_stop(thread);
    if (!status || !WIFSTOPPED(*status)) return false;
    const bool is_call = WSTOPSIG(*status) == kSystemCallStop;
    ends += is_call;
    was_stopped |= !is_call;
    signal = is_call || event_of(*status) != 0 ? 0 : WSTOPSIG(*status);
  }
  if (was_stopped) ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);  // That reports a group's stop again.
  return true;
}

}  // namespace

TrapKeeper::TrapKeeper(pid_t pid) : id_(pid), is_blocked_((mask_of(pid) & kTrap) != 0) {
  if ((ProcessView(pid).signals().ignored & kTrap) != 0) process_->handler = kIgnore;
}

TrapKeeper TrapKeeper::for_child(pid_t id, bool is_process) const {
  TrapKeeper child = *this;
  child.id_ = id;
  if (is_process) child.process_ = std::make_shared<Shared>(*process_);
  return child;
}

void TrapKeeper::on_call_entered(const CallRegisters& entry, const ProcessView& process) {
  if (process_->call_instruction == 0) process_->call_instruction = entry.instruction;
  const auto signal = static_cast<int>(entry.call.arguments[0]);
  if (entry.call.number != SYS_rt_sigaction || signal < 1 || signal > SIGRTMAX) return;
  const std::vector<uint64_t> action = process.words(entry.call.arguments[1], 4);
  if (action.size() < 4) return;
  const auto [handler, flags, mask] = std::tie(action[0], action[1], action[3]);
  process_->blockers &= ~set_of(signal);
  if ((mask & kTrap) != 0 || (signal == SIGTRAP && (flags & SA_NODEFER) == 0))
    process_->blockers |= set_of(signal);
  if (signal != SIGTRAP) return;
  process_->handler = handler;
  process_->is_one_shot = (flags & SA_RESETHAND) != 0;
}

void TrapKeeper::on_call_ended(const SystemCall& call) {
  if (call.number == SYS_rt_sigprocmask || call.number == SYS_rt_sigreturn)
    is_blocked_ = (mask_of(id_) & kTrap) != 0;
}

void TrapKeeper::on_handler(int signal, SignalSet blocked) {
  is_blocked_ = (blocked & kTrap) != 0 || (process_->blockers & set_of(signal)) != 0;
  if (signal == SIGTRAP && process_->is_one_shot) process_->handler = 0;
}

int TrapKeeper::restore(const ProcessView& process, int signal) {
  const auto is_set = [](const ProcessView::Signals& now) {
    return ((now.ignored | now.handled) & kTrap) != 0;
  };
  const bool was_reset = process_->handler != 0 && !is_set(process.signals());
  if (!was_reset && !is_blocked_) return signal;
  const SignalSet mask = mask_of(id_) | (is_blocked_ ? kTrap : 0);
  if (was_reset) {
    set_mask(id_, ~SignalSet{0});
    restore_handler(process, std::exchange(signal, 0));
  }
  set_mask(id_, mask);
  return signal;
}

// The flags and the rest of the action are still in place, so it is read, and written back with the handler.
void TrapKeeper::restore_handler(const ProcessView& process, int signal) {
  constexpr uint64_t kBelowRedZone = 256;
  const auto registers = read_registers(id_);
  if (!registers) return;
  const uint64_t action = registers->stack - kBelowRedZone;
  const auto put_back = save_call_registers(id_);
  const auto call_sigaction = [&](uint64_t new_action, uint64_t old_action) {
    return point_at_call(id_, process_->call_instruction,
                         {SYS_rt_sigaction, {SIGTRAP, new_action, old_action, sizeof(SignalSet)}}) &&
           run_one_call(id_, std::exchange(signal, 0));
  };
  if (!call_sigaction(0, action)) return;
  const uint64_t flags = process.word(action + process.word_size());
  const uint64_t start =
      process.word_size() == sizeof start ? process_->handler : process_->handler | flags << 32;
  if (ptrace(PTRACE_POKEDATA, id_, action, start) != 0 || call_sigaction(action, 0)) put_back();
}

}  // namespace ldwhy
