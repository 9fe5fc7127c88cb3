#include "os/linux/signal_router.hpp"

#include <sys/ptrace.h>
#include <unistd.h>

#include <array>

#include "os/linux/process_view.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int kFirstQueuedSignal = 32;

// The kernel does not say which of its two queues a signal came from.
bool is_for_process(pid_t pid, const siginfo_t& details) {
  const int signal = details.si_signo;
  switch (details.si_code) {
    case SI_USER: return signal != SIGPIPE && signal != SIGXFSZ;  // A failed write raises these so.
    case SI_KERNEL: return has(std::array{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGWINCH}, signal);
    case SI_QUEUE: return details.si_pid != pid;
    case SI_TIMER: {
      const std::string timers = ProcessView(pid).contents("timers");
      return signal != SIGPROF && signal != SIGVTALRM && contains(timers, "/pid.") &&
             !contains(timers, "/tid.");
    }
    default: return false;
  }
}

}  // namespace

pid_t SignalRouter::rightful_thread(pid_t pid, const siginfo_t& details) const {
  if (details.si_signo != SIGCHLD || details.si_code <= 0) return is_for_process(pid, details) ? pid : 0;
  const auto parent = parents_.find(details.si_pid);
  return parent == parents_.end() ? 0 : parent->second;
}

bool SignalRouter::hand_over(pid_t pid, pid_t thread, const siginfo_t& details) {
  const int signal = details.si_signo;
  if ((ProcessView(thread).signals().blocked & set_of(signal)) != 0 || tgkill(pid, thread, signal) != 0)
    return false;
  std::deque<siginfo_t>& queue = handed_[{thread, signal}];
  if (signal < kFirstQueuedSignal) queue.clear();
  queue.push_back(details);
  return true;
}

void SignalRouter::take_back(pid_t thread, const siginfo_t& details) {
  const auto queue = handed_.find({thread, details.si_signo});
  // ldwhy has no number in a namespace below its own.
  if (queue == handed_.end() || details.si_code != SI_TKILL ||
      (details.si_pid != getpid() && details.si_pid != 0))
    return;
  ptrace(PTRACE_SETSIGINFO, thread, nullptr, &queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) handed_.erase(queue);
}

}  // namespace ldwhy
