#pragma once

#include <chrono>

#include "observe/trace/process_view.hpp"
#include "observe/trace/registers.hpp"

namespace ldwhy {

// A traced thread is woken even by a signal that it ignores, and a few calls, such as epoll_wait, then fail
// with EINTR. This has one thread repeat such a call, and ends it when its time limit first would have.
class WaitKeeper {
 public:
  using Clock = std::chrono::steady_clock;

  // The thread's calls must be followed until this one is over.
  bool is_in_call() const { return call_.has_value(); }
  void on_call_entered(const SystemCall& call);
  void on_call_ended(pid_t pid, pid_t thread, const ProcessView& process);
  void on_woken(pid_t pid, pid_t thread, const ProcessView& process);
  // For a thread whose calls are not followed: notes since when it has slept.
  void look_at(const ProcessView& process);
  // Wakes the thread if its time is up. Otherwise returns when that will be.
  std::optional<Clock::time_point> keep_deadline(pid_t thread);

 private:
  void repeat_or_end(pid_t pid, pid_t thread, const ProcessView& process, bool only_known_waits);

  std::optional<SystemCall> call_;
  bool is_to_repeat_ = false;
  Clock::time_point began_;
  std::optional<Clock::time_point> deadline_;
  std::optional<uint64_t> sleeps_;  // How often it had gone to sleep, ever since began_.
};

}  // namespace ldwhy
