#include "os/linux/stops.hpp"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

unsigned long event_message(pid_t thread) {
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &message);
  return message;
}

siginfo_t signal_of(pid_t thread) {
  siginfo_t details{};
  ptrace(PTRACE_GETSIGINFO, thread, nullptr, &details);
  return details;
}

bool has_taken_signal(pid_t thread) {
  const int signal = signal_of(thread).si_signo;
  return signal != 0 && signal != SIGTRAP;
}

std::string text_printed_by(const SystemCall& call, const ProcessView& process) {
  constexpr uint64_t kMostBytes = 1 << 16;
  constexpr uint64_t kMostPieces = 64;
  const auto [descriptor, address, count] = std::tie(call.arguments[0], call.arguments[1], call.arguments[2]);
  if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) return "";
  std::vector<uint64_t> pieces;  // Addresses and lengths.
  if (call.number == SYS_write) pieces = {address, count};
  if (call.number == SYS_writev)
    pieces = process.words(address, static_cast<size_t>(2 * std::min(count, kMostPieces)));
  std::string text;
  for (size_t i = 0; i + 1 < pieces.size(); i += 2)
    text += process.bytes(pieces[i], static_cast<size_t>(std::min(pieces[i + 1], kMostBytes)));
  return text;
}

std::string program_started_by(const SystemCall& call, const ProcessView& process) {
  if (call.number == SYS_execve) return process.text(call.arguments[0]);
  if (call.number != SYS_execveat) return "";
  const auto folder = static_cast<int>(call.arguments[0]);
  std::string path = process.text(call.arguments[1]);
  if (folder == AT_FDCWD || is_absolute(path)) return path;
  return format("/proc/self/fd/{}{}{}", folder, path.empty() ? "" : "/", path);
}

bool has_trap_pending(pid_t thread) {
  siginfo_t details{};
  for (__ptrace_peeksiginfo_args next{0, 0, 1}; ptrace(PTRACE_PEEKSIGINFO, thread, &next, &details) == 1;
       ++next.off) {
    if (details.si_signo == SIGTRAP && (details.si_code == TRAP_HWBKPT || details.si_code == TRAP_TRACE))
      return true;
  }
  return false;
}

}  // namespace ldwhy
