#pragma once

#include <sys/types.h>

#include <csignal>
#include <deque>
#include <map>

namespace ldwhy {

// The kernel offers a signal for a whole process to its main thread first, and programs count on that to end
// a sleep. Under tracing, any thread that comes out of a stop may take it instead. This hands it back.
class SignalRouter {
 public:
  void on_fork(pid_t parent_thread, pid_t child) { parents_[child] = parent_thread; }
  // The thread that would have been offered the signal, or 0 if it is meant for the one that has taken it.
  pid_t rightful_thread(pid_t pid, const siginfo_t& details) const;
  // Returns false if that thread cannot take it.
  bool hand_over(pid_t pid, pid_t thread, const siginfo_t& details);
  // If the thread is stopped for a signal that was handed to it, gives that its own details again.
  void take_back(pid_t thread, const siginfo_t& details);

 private:
  std::map<pid_t, pid_t> parents_;
  std::map<std::pair<pid_t, int>, std::deque<siginfo_t>> handed_;
};

}  // namespace ldwhy
