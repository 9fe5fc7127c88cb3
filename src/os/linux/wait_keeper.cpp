#include "os/linux/wait_keeper.hpp"

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <cerrno>
#include <utility>

namespace ldwhy {
namespace {

// Old headers lack these, which are the same on every processor that is watched.
constexpr long kIoUringEnter = 426;
constexpr long kEpollPwait2 = 441;

struct Wait {
  Limit limit;
  int64_t result = 0;  // When the limit is reached.
};

bool is_accept(uint64_t number) {
#ifdef SYS_accept
  if (number == SYS_accept) return true;
#endif
  return number == SYS_accept4;
}

// From a timespec in the process, or a timeval if `unit` is a microsecond.
Limit limit_at(const ProcessView& process, uint64_t address,
               std::chrono::nanoseconds unit = std::chrono::nanoseconds(1)) {
  constexpr uint64_t kAsGoodAsNever = 1U << 30;
  const std::vector<uint64_t> fields = process.words(address, 2);
  if (fields.size() < 2 || fields[0] > kAsGoodAsNever) return std::nullopt;
  return std::chrono::seconds(fields[0]) + static_cast<uint32_t>(fields[1]) * unit;
}

std::optional<Wait> wait_on_socket(const ProcessView& process, const SocketLimits& sockets,
                                   const SystemCall& call, Limit SocketLimits::Limits::* direction) {
  const std::string file = process.file_of(call.arguments[0]);
  if (!file.starts_with("socket:")) return std::nullopt;
  const bool is_to_network =
      call.number == SYS_connect && static_cast<sa_family_t>(process.word(call.arguments[1])) != AF_UNIX;
  return Wait{sockets.of(file).*direction, is_to_network ? -EINPROGRESS : -EAGAIN};
}

Wait wait_on_ring(const ProcessView& process, const SystemCall& call) {
  constexpr uint64_t kExtendedArgument = 1 << 3;
  constexpr uint64_t kAbsoluteOrRegistered = 1 << 5 | 1 << 6;
  constexpr uint64_t kOffsetOfLimit = 16;
  if ((call.arguments[3] & (kExtendedArgument | kAbsoluteOrRegistered)) != kExtendedArgument) return {};
  return {limit_at(process, process.word(call.arguments[4] + kOffsetOfLimit)), -ETIME};
}

// The kernel itself keeps the time for poll, select, futex and the sleeps.
std::optional<Wait> wait_of(const ProcessView& process, const SocketLimits& sockets, const SystemCall& call) {
  switch (call.number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: {
      const auto milliseconds = static_cast<int>(call.arguments[3]);
      return Wait{milliseconds < 0 ? Limit() : std::chrono::milliseconds(milliseconds)};
    }
    case kEpollPwait2: return Wait{limit_at(process, call.arguments[3])};
    case SYS_io_getevents: return Wait{limit_at(process, call.arguments[4])};
    case SYS_rt_sigtimedwait: return Wait{limit_at(process, call.arguments[2]), -EAGAIN};
    case kIoUringEnter: return wait_on_ring(process, call);
#ifdef SYS_semtimedop
    case SYS_semop: return Wait{};
    case SYS_semtimedop: return Wait{limit_at(process, call.arguments[3]), -EAGAIN};
#endif
#ifdef SYS_accept
    case SYS_accept:
#endif
    case SYS_accept4:
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg: return wait_on_socket(process, sockets, call, &SocketLimits::Limits::receiving);
    case SYS_connect:
    case SYS_write:
    case SYS_writev:
    case SYS_sendfile:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg: return wait_on_socket(process, sockets, call, &SocketLimits::Limits::sending);
    default: return std::nullopt;
  }
}

}  // namespace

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

void WaitKeeper::on_call_entered(const SystemCall& call) {
  // After a handler, the next call is the handler's own, or its return.
  if (std::exchange(is_to_repeat_, false) && call_ == call) return;
  call_ = call;
  began_ = Clock::now();
  deadline_.reset();
}

int64_t WaitKeeper::on_interrupted(pid_t thread, const ProcessView& process, const SocketLimits& sockets,
                                   bool was_woken) {
  // The one has closed it all the same, and the other only hands back the result of an earlier call.
  if (call_.number == SYS_close || call_.number == SYS_rt_sigreturn) return -EINTR;
  const std::optional<Wait> wait = wait_of(process, sockets, call_);
  if (!wait && !was_woken) return -EINTR;  // A driver can say so of its own accord.
  is_to_repeat_ = !wait || !wait->limit || began_ + *wait->limit > Clock::now();
  if (is_to_repeat_ && wait && wait->limit) deadline_ = began_ + *wait->limit;
  const int64_t result = is_to_repeat_ ? kRestartUnlessHandled : wait->result;
  set_call_result(thread, result);
  // The kernel acts on that result only on its way to a signal or a stop.
  if (!wait) ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  return result;
}

std::optional<WaitKeeper::Clock::time_point> WaitKeeper::keep_deadline(pid_t thread) {
  if (deadline_ && *deadline_ <= Clock::now()) {
    ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    deadline_.reset();
  }
  return deadline_;
}

}  // namespace ldwhy
