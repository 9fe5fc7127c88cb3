#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace ldwhy {

// While a child runs, the signals that would end or stop ldwhy are blocked, and taken one by one. Those that
// ldwhy was started to ignore stay ignored.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { restore(); }

  // Also in the child, which is to inherit what ldwhy did.
  void restore() const;
  std::optional<siginfo_t> take(std::chrono::milliseconds patience) const;
  // Returns after SIGCONT.
  static void stop_this_process(int signal);

 private:
  sigset_t held_{};
  sigset_t earlier_mask_{};
  void (*earlier_on_child_)(int);
};

}  // namespace ldwhy
