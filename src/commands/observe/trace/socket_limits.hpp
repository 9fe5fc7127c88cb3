#pragma once

#include <chrono>
#include <map>

#include "commands/observe/trace/process_view.hpp"
#include "commands/observe/trace/registers.hpp"

namespace ldwhy {

// How long a wait may take. Nothing for no limit.
using Limit = std::optional<std::chrono::nanoseconds>;

// From a timespec in the process, or a timeval if `unit` is a microsecond.
Limit limit_at(const ProcessView& process, uint64_t address,
               std::chrono::nanoseconds unit = std::chrono::nanoseconds(1));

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

}  // namespace ldwhy
