#pragma once

#include "os/linux/process_view.hpp"
#include "os/linux/registers.hpp"

namespace ldwhy {

// A large blocking write, and a few other calls, return early if a traced thread is woken, even by a signal
// that it ignores. This has one thread transfer the rest with further calls, and then return the sum.
class TransferKeeper {
 public:
  // Until it is over, the thread has registers that are not its own.
  bool is_under_way() const { return static_cast<bool>(put_back_); }
  // Whether the call has transferred less than it would have without a signal.
  static bool is_short(const SystemCall& call, int64_t result, const ProcessView& process);

  // At the end of such a call.
  void begin(pid_t thread, const SystemCall& call, const CallRegisters& end, const ProcessView& process);
  // At the end of each further one.
  void go_on(const SystemCall& part, int64_t result, bool was_woken, const ProcessView& process);
  // Between calls: returns what has been transferred so far.
  void end();

 private:
  void start_next_part(const ProcessView& process);

  pid_t thread_ = 0;
  SystemCall call_;
  uint64_t instruction_ = 0;
  uint64_t done_ = 0;
  std::function<void()> put_back_;
};

}  // namespace ldwhy
