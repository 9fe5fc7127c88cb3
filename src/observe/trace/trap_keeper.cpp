#include "observe/trace/trap_keeper.hpp"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <utility>

#include "observe/trace/stops.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t bit_of(int signal) { return uint64_t{1} << (signal - 1); }

constexpr uint64_t kTrap = bit_of(SIGTRAP);
constexpr uint64_t kIgnore = 1;

bool blocks_everything(uint64_t mask) {
  constexpr uint64_t kNeighbours = bit_of(SIGILL) | bit_of(SIGABRT);
  return (mask & kNeighbours) == kNeighbours;
}

void set_mask(pid_t thread, uint64_t mask) { ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask); }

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

TrapKeeper::TrapKeeper(pid_t pid) : id_(pid) {
  if (ProcessView(pid).lists_signal("SigIgn", SIGTRAP)) process_->handler = kIgnore;
  read_mask();
}

TrapKeeper TrapKeeper::for_child(pid_t id, bool is_process) const {
  TrapKeeper child = *this;
  child.id_ = id;
  if (is_process) child.process_ = std::make_shared<Shared>(*process_);
  return child;
}

bool TrapKeeper::is_blocked() const { return (mask_ & kTrap) != 0; }

// If SIGTRAP alone were unblocked, the rest of the mask would not show it.
bool TrapKeeper::needs_calls_followed() const {
  return awaits_first_call() || (is_blocked() && !blocks_everything(mask_));
}

void TrapKeeper::on_call_entered() {
  if (awaits_first_call()) process_->call_instruction = call_instruction(id_);
}

void TrapKeeper::read_mask() {
  ptrace(PTRACE_GETSIGMASK, id_, sizeof mask_, &mask_);
  may_be_in_handler_ = false;
}

void TrapKeeper::on_signal(int signal) {
  read_mask();
  may_be_in_handler_ = true;
  process_->has_got_trap |= signal == SIGTRAP;
}

void TrapKeeper::on_sigaction(const ProcessView& process, uint64_t signal, uint64_t action) {
  if (static_cast<int>(signal) != SIGTRAP || action == 0) return;
  const std::vector<uint64_t> handler = process.words(action, 1);
  if (handler.empty()) return;
  process_->handler = handler[0];
  process_->has_got_trap = false;
}

int TrapKeeper::restore(const ProcessView& process, bool saw_calls, int signal) {
  const uint64_t known = mask_;
  const bool is_certain = saw_calls && !may_be_in_handler_;
  read_mask();
  const bool is_ignored = process_->handler == kIgnore;
  const bool was_reset = has_handler() && !process.lists_signal(is_ignored ? "SigIgn" : "SigCgt", SIGTRAP);
  const bool is_as_known = (known & ~kTrap) == mask_;
  if (is_as_known) mask_ = known;
  if (!is_as_known && blocks_everything(mask_)) mask_ |= kTrap;
  if (was_reset && !awaits_first_call()) {
    set_mask(id_, ~uint64_t{0});
    restore_handler(process, std::exchange(signal, 0));
    // Only blocking costs a handler its place, though another thread may have done that.
    if (has_handler() && !is_ignored && !is_certain) mask_ |= kTrap;
  }
  if (was_reset || is_blocked()) set_mask(id_, mask_);
  return signal;
}

// The flags and the rest of the action are still in place, so it is read, and written back with the handler.
void TrapKeeper::restore_handler(const ProcessView& process, int signal) {
  constexpr uint64_t kBelowRedZone = 256;
  const auto registers = read_registers(id_);
  if (!registers) return;
  const uint64_t action = registers->stack - kBelowRedZone;
  const auto run = [&] { return run_one_call(id_, std::exchange(signal, 0)); };
  if (!call_trap_sigaction(id_, process_->call_instruction, 0, action, run)) return;
  const uint64_t flags = process.word(action + process.word_size());
  if (process_->handler != kIgnore && process_->has_got_trap && (flags & SA_RESETHAND) != 0) {
    process_->handler = 0;
    return;
  }
  const uint64_t start =
      process.word_size() == sizeof start ? process_->handler : process_->handler | flags << 32;
  if (ptrace(PTRACE_POKEDATA, id_, action, start) == 0)
    call_trap_sigaction(id_, process_->call_instruction, action, 0, run);
}

}  // namespace ldwhy
