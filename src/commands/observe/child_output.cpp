#include "commands/observe/child_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "files/disk_tree.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr off_t kOutputKept = 1 << 20;
constexpr char kRelayEnds = 'e';
constexpr char kRelayGoesOn = 'g';

bool was_given_standard_error() { return fcntl(STDERR_FILENO, F_GETFD) == 0; }

// Returns false once nobody reads.
bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t length = write(descriptor, bytes.data(), bytes.size());
    pollfd room{descriptor, POLLOUT, 0};
    if (length < 0 && (errno != EAGAIN || poll(&room, 1, -1) < 0)) return errno != EPIPE;
    bytes.remove_prefix(static_cast<size_t>(std::max<ssize_t>(length, 0)));
  }
  return true;
}

std::string read_some(int descriptor) {
  std::array<char, 1 << 16> buffer;
  return {buffer.data(),
          static_cast<size_t>(std::max<ssize_t>(read(descriptor, buffer.data(), buffer.size()), 0))};
}

// Whoever waits for the end of ldwhy's own output must not wait for the relay, nor may it keep a folder busy.
void leave_ldwhy_behind(const std::array<int, 3>& kept) {
  setsid();
  std::signal(SIGPIPE, SIG_IGN);
  const auto entries = DiskTree().list("/proc/self/fd");
  for (const DirectoryEntry& entry : *entries) {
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
    const std::string bytes = read_some(pipe);
    kept += bytes;
    if (kept.size() > 2 * kOutputKept) kept.erase(0, kept.size() - kOutputKept);
    // With no reader left, the program gets the SIGPIPE that it would have got.
    if (bytes.empty() || !write_all(STDERR_FILENO, bytes)) close(std::exchange(sources[0].fd, -1));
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
    source_ = open("/proc/self/fd/2", O_RDONLY | O_CLOEXEC);
    start_ =
        (fcntl(STDERR_FILENO, F_GETFL) & O_APPEND) != 0 ? status.st_size : lseek(STDERR_FILENO, 0, SEEK_CUR);
  } else if (!isatty(STDERR_FILENO)) {
    start_relay();
    fchmod(writer_, status.st_mode);  // For a process that changes user, and then opens /dev/stdout.
  }
}

void ChildOutput::start_relay() {
  std::array<int, 2> pipe{};
  std::array<int, 2> sockets{};
  if (pipe2(pipe.data(), O_CLOEXEC) == 0 &&
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0)
    relay_ = fork();
  else
    relay_ = -1;
  if (relay_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start the command");
  if (relay_ == 0) {
    close(pipe[1]);
    close(sockets[0]);
    run_relay(pipe[0], sockets[1]);
  }
  close(pipe[0]);
  close(sockets[1]);
  writer_ = pipe[1];
  source_ = sockets[0];
}

ChildOutput::~ChildOutput() {
  if (writer_ >= 0) close(writer_);
  if (source_ >= 0) close(source_);
}

void ChildOutput::connect() const {
  dup2(writer_ >= 0 ? writer_ : STDERR_FILENO, STDOUT_FILENO);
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
  close(std::exchange(writer_, -1));
  shutdown(source_, SHUT_WR);
  std::string text;
  for (std::string more; !(more = read_some(source_)).empty();) text += more;
  if (text.ends_with(kRelayEnds)) waitpid(relay_, nullptr, 0);
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace ldwhy
