#pragma once

#include <memory>

#include "observe/trace/process_view.hpp"

namespace ldwhy {

// To report a breakpoint while SIGTRAP is blocked or ignored, the kernel unblocks it and resets its handler.
// This remembers both for one thread, and puts them back.
class TrapKeeper {
 public:
  // For a process that is stopped just after its exec.
  explicit TrapKeeper(pid_t pid);
  TrapKeeper for_child(pid_t id, bool is_process) const;

  bool needs_calls_followed() const;
  bool has_handler() const { return process_->handler != 0; }
  bool is_blocked() const;

  void on_call_entered();
  // At the end of a system call.
  void read_mask();
  // `action` is the second argument of sigaction, the kernel's or the C library's.
  void on_sigaction(const ProcessView& process, uint64_t signal, uint64_t action);
  void on_signal(int signal);
  // `saw_calls`: it has made no system call unseen since its last stop. `signal` is one to leave pending.
  // Returns that signal if the thread is still to be resumed with it.
  int restore(const ProcessView& process, bool saw_calls, int signal);

 private:
  struct Shared {
    uint64_t handler = 0;
    bool has_got_trap = false;  // Since the handler was set.
    uint64_t call_instruction = 0;
  };

  // The program is made to restore its handler with one of the loader's own instructions.
  bool awaits_first_call() const { return process_->call_instruction == 0; }
  void restore_handler(const ProcessView& process, int signal);

  pid_t id_;
  uint64_t mask_ = 0;
  bool may_be_in_handler_ = false;  // Which blocks signals without a system call.
  std::shared_ptr<Shared> process_ = std::make_shared<Shared>();
};

}  // namespace ldwhy
