#pragma once

#include <sys/types.h>

#include <functional>

namespace ldwhy {

// A signal that a traced thread ignores still cuts a blocking write to a pipe or a socket short. This has the
// thread write the rest, and then return the sum.
class ShortWrite {
 public:
  bool is_being_finished() const { return static_cast<bool>(put_back_); }
  // In the stop for that signal.
  void finish(pid_t thread, int signal);
  // At the end of that call, or at any other stop before it: gives the thread its own registers again.
  void end(bool has_run);

 private:
  std::function<void(bool)> put_back_;
};

}  // namespace ldwhy
