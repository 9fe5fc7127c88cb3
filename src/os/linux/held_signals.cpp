#include "os/linux/held_signals.hpp"

namespace ldwhy {

HeldSignals::HeldSignals() : earlier_on_child_(std::signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&held_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM,
                           SIGTSTP, SIGTTIN, SIGTTOU}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  sigprocmask(SIG_BLOCK, &held_, &earlier_mask_);
}

void HeldSignals::restore() const {
  std::signal(SIGCHLD, earlier_on_child_);
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

std::optional<siginfo_t> HeldSignals::take(std::chrono::milliseconds patience) const {
  const timespec limit{static_cast<time_t>(patience.count() / 1000),
                       static_cast<long>(patience.count() % 1000 * 1'000'000)};
  siginfo_t details{};
  if (sigtimedwait(&held_, &details, &limit) <= 0) return std::nullopt;
  return details;
}

void HeldSignals::stop_this_process(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &one, nullptr);
  sigprocmask(SIG_BLOCK, &one, nullptr);
}

}  // namespace ldwhy
