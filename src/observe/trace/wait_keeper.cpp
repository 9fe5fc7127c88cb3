#include "observe/trace/wait_keeper.hpp"

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "support/format.hpp"

namespace ldwhy {
namespace {

using Limit = std::optional<std::chrono::nanoseconds>;

// Old headers lack these, which are the same on every processor that is watched.
constexpr long kIoUringEnter = 426;
constexpr long kPidfdOpen = 434;
constexpr long kPidfdGetfd = 438;
constexpr long kEpollPwait2 = 441;

struct Wait {
  Limit limit;
  int64_t result = 0;  // When the limit is reached.
};

Limit limit_of(uint64_t seconds, uint64_t nanoseconds) {
  constexpr uint64_t kAsGoodAsNever = 1U << 30;
  if (seconds > kAsGoodAsNever) return std::nullopt;
  return std::chrono::seconds(seconds) + std::chrono::nanoseconds(nanoseconds);
}

Limit limit_at(const ProcessView& process, uint64_t address) {
  const std::vector<uint64_t> fields = process.words(address, 2);
  return fields.size() < 2 ? std::nullopt : limit_of(fields[0], fields[1]);
}

std::optional<Wait> wait_on_socket(pid_t pid, const ProcessView& process, const SystemCall& call,
                                   int option) {
  const auto descriptor = static_cast<int>(call.arguments[0]);
  if (!process.link(format("fd/{}", descriptor)).starts_with("socket:")) return std::nullopt;
  const auto handle = static_cast<int>(syscall(kPidfdOpen, pid, 0));
  const auto copy = static_cast<int>(syscall(kPidfdGetfd, handle, descriptor, 0));
  timeval limit{};
  int domain = 0;
  socklen_t size = sizeof limit;
  getsockopt(copy, SOL_SOCKET, option, &limit, &size);
  size = sizeof domain;
  getsockopt(copy, SOL_SOCKET, SO_DOMAIN, &domain, &size);
  close(copy);
  close(handle);
  if (limit.tv_sec == 0 && limit.tv_usec == 0) return Wait{};
  return Wait{limit_of(static_cast<uint64_t>(limit.tv_sec), static_cast<uint64_t>(limit.tv_usec) * 1000),
              call.number == SYS_connect && domain != AF_UNIX ? -EINPROGRESS : -EAGAIN};
}

Wait wait_on_ring(const ProcessView& process, const SystemCall& call) {
  constexpr uint64_t kExtendedArgument = 1 << 3;
  constexpr uint64_t kAbsoluteOrRegistered = 1 << 5 | 1 << 6;
  constexpr uint64_t kOffsetOfLimit = 16;
  if ((call.arguments[3] & (kExtendedArgument | kAbsoluteOrRegistered)) != kExtendedArgument) return {};
  return {limit_at(process, process.word(call.arguments[4] + kOffsetOfLimit)), -ETIME};
}

// The kernel itself keeps the time for poll, select, futex and the sleeps.
std::optional<Wait> wait_of(pid_t pid, const ProcessView& process, const SystemCall& call) {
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
    case SYS_recvmmsg: return wait_on_socket(pid, process, call, SO_RCVTIMEO);
    case SYS_connect:
    case SYS_write:
    case SYS_writev:
    case SYS_sendfile:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg: return wait_on_socket(pid, process, call, SO_SNDTIMEO);
    default: return std::nullopt;
  }
}

uint64_t sleeps_of(const ProcessView& process) {
  const std::vector<uint64_t> count = process.status("voluntary_ctxt_switches");
  return count.empty() ? 0 : count[0];
}

}  // namespace

void WaitKeeper::on_call_entered(const SystemCall& call) {
  // After a handler, the next call is the handler's own, or its return.
  if (std::exchange(is_to_repeat_, false) && call_ && call_->number == call.number &&
      call_->arguments == call.arguments)
    return;
  *this = {};
  call_ = call;
  began_ = Clock::now();
}

void WaitKeeper::on_call_ended(pid_t pid, pid_t thread, const ProcessView& process) {
  // Other calls can fail with EINTR when no signal has come, and then the kernel would not repeat them.
  repeat_or_end(pid, thread, process, true);
  if (!is_to_repeat_) *this = {};
}

void WaitKeeper::on_woken(pid_t pid, pid_t thread, const ProcessView& process) {
  repeat_or_end(pid, thread, process, false);
}

void WaitKeeper::repeat_or_end(pid_t pid, pid_t thread, const ProcessView& process, bool only_known_waits) {
  const std::optional<SystemCall> interrupted = interrupted_call(thread);
  if (!interrupted || interrupted->number == SYS_close) return;  // That has closed it all the same.
  if (!call_) {
    call_ = interrupted;
    if (sleeps_ != sleeps_of(process) - 1) began_ = Clock::now();  // This stop counts as one.
  }
  const std::optional<Wait> wait = wait_of(pid, process, *call_);
  if (!wait && only_known_waits) return;
  if (wait && wait->limit) {
    deadline_ = began_ + *wait->limit;
    if (*deadline_ <= Clock::now()) {
      *this = {};
      return set_call_result(thread, wait->result);
    }
  }
  is_to_repeat_ = true;
  set_call_result(thread, kRestartUnlessHandled);
}

void WaitKeeper::look_at(const ProcessView& process) {
  const uint64_t sleeps = sleeps_of(process);
  if (sleeps == sleeps_) return;
  sleeps_ = process.life().state == 'S' ? std::optional(sleeps) : std::nullopt;
  began_ = Clock::now();
}

std::optional<WaitKeeper::Clock::time_point> WaitKeeper::keep_deadline(pid_t thread) {
  if (deadline_ && *deadline_ <= Clock::now()) {
    ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    deadline_.reset();
  }
  return deadline_;
}

}  // namespace ldwhy
