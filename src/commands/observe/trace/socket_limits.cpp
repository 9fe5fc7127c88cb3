#include "commands/observe/trace/socket_limits.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>

namespace ldwhy {
namespace {

bool is_accept(uint64_t number) {
#ifdef SYS_accept
  if (number == SYS_accept) return true;
#endif
  return number == SYS_accept4;
}

}  // namespace

Limit limit_at(const ProcessView& process, uint64_t address, std::chrono::nanoseconds unit) {
  constexpr uint64_t kAsGoodAsNever = 1U << 30;
  const std::vector<uint64_t> fields = process.words(address, 2);
  if (fields.size() < 2 || fields[0] > kAsGoodAsNever) return std::nullopt;
  return std::chrono::seconds(fields[0]) + static_cast<uint32_t>(fields[1]) * unit;
}

void SocketLimits::on_call_ended(const SystemCall& call, int64_t result, const ProcessView& process) {
  if (result < 0) return;
  const auto option = static_cast<int>(call.arguments[2]);
  if (call.number == SYS_setsockopt && static_cast<int>(call.arguments[1]) == SOL_SOCKET &&
      (option == SO_RCVTIMEO || option == SO_SNDTIMEO)) {
    const Limit limit = limit_at(process, call.arguments[3], std::chrono::microseconds(1));
    Limits& limits = limits_[process.file_of(call.arguments[0])];
    (option == SO_RCVTIMEO ? limits.receiving : limits.sending) =
        limit > std::chrono::nanoseconds(0) ? limit : std::nullopt;
  } else if (is_accept(call.number) && !limits_.empty()) {
    // A connection has those of its listener, except between local processes.
    const auto listener = limits_.find(process.file_of(call.arguments[0]));
    if (listener != limits_.end() && process.protocol_of(call.arguments[0]).starts_with("TCP"))
      limits_[process.file_of(static_cast<uint64_t>(result))] = listener->second;
  }
}

SocketLimits::Limits SocketLimits::of(const std::string& file) const {
  const auto found = limits_.find(file);
  return found == limits_.end() ? Limits{} : found->second;
}

}  // namespace ldwhy
