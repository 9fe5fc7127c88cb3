#pragma once

#include <chrono>
#include <map>

#include "os/linux/process_view.hpp"
#include "os/linux/registers.hpp"

namespace ldwhy {

// How long a wait may take. Nothing for no limit.
using Limit = std::optional<std::chrono::nanoseconds>;

// The time limits that the traced processes have given their sockets. In a container the kernel does not let
// ldwhy ask for them.
class SocketLimits {
 public:
  struct Limits {
    Limit receiving;
    Limit sending;
  };

  void on_call_ended(const SystemCall& call, int64_t result, const ProcessView& process);
  // `file` is as ProcessView::file_of gives it.
  Limits of(const std::string& file) const;

 private:
  std::map<std::string, Limits> limits_;
};

// A traced thread is woken even by a signal that it ignores, and a few calls, such as epoll_wait, then fail
// with EINTR. This has one thread repeat such a call, and ends it when its time limit first would have.
class WaitKeeper {
 public:
  using Clock = std::chrono::steady_clock;

  void on_call_entered(const SystemCall& call);
  // For a call that has failed with EINTR. Returns the result that it has now.
  int64_t on_interrupted(pid_t thread, const ProcessView& process, const SocketLimits& sockets,
                         bool was_woken);
  void on_call_ended() { deadline_.reset(); }
  // Wakes the thread if its time is up. Otherwise returns when that will be.
  std::optional<Clock::time_point> keep_deadline(pid_t thread);

 private:
  SystemCall call_;
  bool is_to_repeat_ = false;
  Clock::time_point began_;
  std::optional<Clock::time_point> deadline_;
};

}  // namespace ldwhy
