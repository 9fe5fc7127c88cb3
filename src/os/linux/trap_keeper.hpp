#pragma once

#include <memory>

#include "os/linux/process_view.hpp"
#include "os/linux/registers.hpp"

namespace ldwhy {

// To report a breakpoint while SIGTRAP is blocked or ignored, the kernel unblocks it and resets its handler.
// This remembers both for one thread, and puts them back.
class TrapKeeper {
 public:
  // For a process that is stopped just after its exec.
  explicit TrapKeeper(pid_t pid);
  TrapKeeper for_child(pid_t id, bool is_process) const;

  bool is_ignored() const { return process_->handler == kIgnore; }
  bool has_handler() const { return process_->handler > kIgnore; }
  bool is_blocked() const { return is_blocked_; }

  void on_call_entered(const CallRegisters& entry, const ProcessView& process);
  void on_call_ended(const SystemCall& call);
  // The thread is about to run the handler of this signal, with `blocked` as its mask until then.
  void on_handler(int signal, SignalSet blocked);
  // `signal` is one to leave pending. Returns it if the thread is still to be resumed with it.
  int restore(const ProcessView& process, int signal = 0);

 private:
  static constexpr uint64_t kIgnore = 1;

  struct Shared {
    uint64_t handler = 0;
    bool is_one_shot = false;
    SignalSet blockers = 0;  // The signals whose handlers run with SIGTRAP blocked.
    // The program is made to restore its handler with one of the loader's own instructions.
    uint64_t call_instruction = 0;
  };

  void restore_handler(const ProcessView& process, int signal);

  pid_t id_;
  bool is_blocked_ = false;
  std::shared_ptr<Shared> process_ = std::make_shared<Shared>();
};

}  // namespace ldwhy
