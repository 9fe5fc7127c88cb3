#include "os/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "os/linux/write_fence.hpp"
#include "os/posix/leftovers.hpp"
#include "os/posix/plumbing.hpp"
#include "os/this_process.hpp"

namespace ldwhy {
namespace {

constexpr int kNotStarted = 127;
constexpr int kKilled = 128;

int spawn(const ExecWords& command, const ExecWords& environment, pid_t& child,
          const posix_spawn_file_actions_t* actions = nullptr,
          const posix_spawnattr_t* attributes = nullptr) {
  return posix_spawnp(&child, command.get()[0], actions, attributes, command.get(), environment.get());
}

// posix_spawn cannot enter a namespace. The caller has blocked the interrupts, and `mask` is what it had.
int start_in_read_only_view(const Subprocess& subprocess, const ExecWords& command,
                            const ExecWords& environment, const Pipe& out, const Pipe& err,
                            const sigset_t& mask, pid_t& child) {
  const ReadOnlyView view(subprocess.only_writable_folder);
  const ForkedChild forked = fork_child([&](int socket) {
    setpgid(0, 0);
    // ldwhy's handlers would wait here for a lock that nobody frees.
    for (int signal = 1; signal < NSIG; ++signal) {
      if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    dup2(out.writer, STDOUT_FILENO);
    dup2(err.writer, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    const bool is_confined = view.enter();
    if (is_confined && (subprocess.directory.empty() || chdir(subprocess.directory.c_str()) == 0))
      execvpe(command.get()[0], command.get(), environment.get());
    const int error = is_confined ? errno : ENOTSUP;
    send(socket, &error, sizeof error, MSG_NOSIGNAL);
  });
  child = forked.id;
  if (child < 0) return errno;
  int error = 0;
  if (read(forked.socket, &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  return error;
}

int start(const Subprocess& subprocess, const Pipe& out, const Pipe& err, pid_t& child) {
  if (subprocess.command.empty()) return ENOENT;
  if (out.error || err.error) return std::max(out.error, err.error);
  const ExecWords command(subprocess.command);
  const ExecWords environment(own_environment({subprocess.variables.rbegin(), subprocess.variables.rend()}));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.writer, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.writer, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!subprocess.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, subprocess.directory.c_str());
  }
  const Leftovers leftovers;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a process group of its own, its descendants can be ended with it.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &leftovers.earlier_mask);
  std::signal(SIGCHLD, SIG_DFL);  // While it is ignored, the kernel drops a child's status.
  int error = 0;
  if (subprocess.only_writable_folder.empty()) {
    error = spawn(command, environment, child, &actions, &attributes);
  } else {
    bool has_landlock = false;
    std::thread([&] {
      has_landlock = confine_writes_to(subprocess.only_writable_folder);
      if (has_landlock) error = spawn(command, environment, child, &actions, &attributes);
    }).join();
    if (!has_landlock)
      error =
          start_in_read_only_view(subprocess, command, environment, out, err, leftovers.earlier_mask, child);
  }
  if (error == 0) leftovers.process_groups.push_back(child);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Both at once, since a child that has filled one pipe never closes the other.
void drain(const Pipe& out, const Pipe& err, SubprocessResult& result) {
  std::array<pollfd, 2> sources{{{out.reader, POLLIN, 0}, {err.reader, POLLIN, 0}}};
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    for (pollfd& source : sources) {
      std::string& text = source.fd == out.reader ? result.out : result.err;
      if (source.revents != 0 && !read_more(source.fd, text)) source.fd = -1;
    }
  }
}

void wait_for(pid_t child, SubprocessResult& result) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return;
  }
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal != 0 ? kKilled + result.signal : WEXITSTATUS(status);
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) error = errno;
  reader.reset(ends[0]);
  writer.reset(ends[1]);
}

ExecWords::ExecWords(std::vector<std::string> words) : words_(std::move(words)) {
  for (std::string& word : words_) pointers_.push_back(word.data());
  pointers_.push_back(nullptr);
}

ForkedChild fork_child(const std::function<void(int socket)>& body) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {};
  const Descriptor other_end(ends[1]);
  ForkedChild child{fork(), Descriptor(ends[0])};
  if (child.id != 0) return child;
  child.socket.reset();
  // An exception ends the child, and must not unwind into its copy of the caller.
  [&]() noexcept { body(other_end); }();  // NOLINT(*-exception-escape)
  _exit(1);
}

SubprocessResult run_subprocess(const Subprocess& subprocess) {
  Pipe out;
  Pipe err;
  pid_t child = 0;
  SubprocessResult result{.start_error = start(subprocess, out, err, child), .status = kNotStarted};
  if (result.start_error) return result;
  out.writer.reset();
  err.writer.reset();
  drain(out, err, result);
  wait_for(child, result);
  std::erase(Leftovers().process_groups, child);
  return result;
}

SubprocessResult run_in_foreground(const std::vector<std::string>& command) {
  std::signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  SubprocessResult result{.start_error = spawn(ExecWords(command), ExecWords(own_environment()), child),
                          .status = kNotStarted};
  if (!result.start_error) wait_for(child, result);
  if (result.signal == SIGPIPE) raise(SIGPIPE);
  return result;
}

static_assert(kIllegalInstruction == SIGILL);

std::string describe_signal(int signal) { return strsignal(signal); }

bool is_ending_from_outside(int signal) {
  return signal == SIGKILL || signal == SIGTERM || signal == SIGXFSZ || signal == SIGXCPU;
}

}  // namespace ldwhy
