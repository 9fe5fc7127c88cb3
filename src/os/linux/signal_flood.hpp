#pragma once

#include <sys/syscall.h>

#include <algorithm>
#include <utility>

#include "os/linux/registers.hpp"

namespace ldwhy {

// Tells when a thread gets nowhere, because its next signal comes before ldwhy is done with the last.
class SignalFlood {
 public:
  void on_call_ended(const SystemCall& call) { follows_signal_ = call.number == SYS_rt_sigreturn; }

  // `instruction` is where this one has found it. Returns whether it is stuck.
  bool on_signal(uint64_t instruction) {
    const bool has_moved = std::exchange(instruction_, instruction) != instruction;
    const bool is_stalled = std::exchange(follows_signal_, true) && !has_moved;
    stalls_ = std::max(stalls_ + (is_stalled ? 1 : -kStallsPerStep), 0);
    return stalls_ > kMostStalls;
  }

 private:
  static constexpr int kStallsPerStep = 4;
  static constexpr int kMostStalls = 1000;

  uint64_t instruction_ = 0;
  bool follows_signal_ = false;
  int stalls_ = 0;
};

}  // namespace ldwhy
