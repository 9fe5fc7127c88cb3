#include "os/linux/child_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "os/posix/plumbing.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr off_t kOutputKept = 1 << 20;
constexpr char kRelayEnds = 'e';
constexpr char kRelayGoesOn = 'g';

bool was_given_standard_error() { return fcntl(STDERR_FILENO, F_GETFD) == 0; }

// Whoever waits for the end of ldwhy's own output must not wait for the relay, nor may it keep a folder busy.
void leave_ldwhy_behind(const std::array<int, 3>& kept) {
  setsid();
  std::signal(SIGPIPE, SIG_IGN);
  for (const DirectoryEntry& entry : disk::list("/proc/self/fd").or_empty()) {
    const auto descriptor = static_cast<int>(parse_number(entry.name).value_or(STDERR_FILENO));
    if (!has(kept, descriptor)) close(descriptor);
  }
  std::ignore = chdir("/");
}

// When ldwhy shuts its side of the socket, this passes on what has been printed, and answers with its end.
[[noreturn]] void run_relay(int pipe, int socket) {
  leave_ldwhy_behind({pipe, socket, STDERR_FILENO});
  std::string kept;
  std::array<pollfd, 2> sources{{{pipe, POLLIN, 0}, {socket, POLLIN, 0}}};
  const auto pass_on = [&] {
    std::string bytes;
    read_more(pipe, bytes);
    kept += bytes;
    if (kept.size() > 2 * kOutputKept) kept.erase(0, kept.size() - kOutputKept);
    // With no reader left, the program gets the SIGPIPE that it would have got.
    if (bytes.empty() || write_all(STDERR_FILENO, bytes) == EPIPE) close(std::exchange(sources[0].fd, -1));
    return static_cast<int>(bytes.size());
  };
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (sources[0].revents != 0) pass_on();
    if (sources[1].revents == 0) continue;
    int waiting = 0;
    if (sources[0].fd >= 0) ioctl(pipe, FIONREAD, &waiting);
    while (sources[0].fd >= 0 && waiting > 0) waiting -= pass_on();
    if (poll(sources.data(), 1, 0) > 0) pass_on();
    write_all(socket, kept + (sources[0].fd < 0 ? kRelayEnds : kRelayGoesOn));
    close(std::exchange(sources[1].fd, -1));
  }
  _exit(0);
}

}  // namespace

ChildOutput::ChildOutput() {
  struct stat status{};
  fstat(STDERR_FILENO, &status);
  if (S_ISREG(status.st_mode)) {
    source_.reset(open("/proc/self/fd/2", O_RDONLY | O_CLOEXEC));
    start_ =
        (fcntl(STDERR_FILENO, F_GETFL) & O_APPEND) != 0 ? status.st_size : lseek(STDERR_FILENO, 0, SEEK_CUR);
  } else if (!isatty(STDERR_FILENO)) {
    start_relay();
    fchmod(writer_, status.st_mode);  // For a process that changes user, and then opens /dev/stdout.
  }
}

void ChildOutput::start_relay() {
  Pipe pipe;
  if (pipe.error) throw SystemError("cannot start the command", pipe.error);
  writer_ = std::move(pipe.writer);
  ForkedChild relay = fork_child([&](int socket) {
    writer_.reset();
    run_relay(pipe.reader, socket);
  });
  if (relay.id < 0) throw SystemError("cannot start the command");
  relay_ = relay.id;
  source_ = std::move(relay.socket);
}

void ChildOutput::connect() const {
  dup2(writer_ >= 0 ? int{writer_} : STDERR_FILENO, STDOUT_FILENO);
  if (writer_ >= 0 && was_given_standard_error()) dup2(writer_, STDERR_FILENO);
}

std::string ChildOutput::finish() {
  if (source_ < 0) return "";
  if (relay_ == 0) {
    std::string text(kOutputKept, '\0');
    const off_t from = std::max(start_, lseek(source_, 0, SEEK_END) - kOutputKept);
    text.resize(static_cast<size_t>(std::max<ssize_t>(pread(source_, text.data(), text.size(), from), 0)));
    return text;
  }
  writer_.reset();
  shutdown(source_, SHUT_WR);
  std::string text = read_to_end(source_).value;
  if (text.ends_with(kRelayEnds)) waitpid(relay_, nullptr, 0);
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace ldwhy
