#include "support/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>
#include <thread>

#include "support/leftovers.hpp"
#include "support/write_fence.hpp"

namespace ldwhy {
namespace {

constexpr int kNotStarted = 127;
constexpr int kKilled = 128;

class Pipe {
 public:
  Pipe() : error_(pipe2(ends_.data(), O_CLOEXEC) == 0 ? 0 : errno) {}
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close_writer();
    if (reader() >= 0) close(reader());
  }

  int error() const { return error_; }
  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (writer() >= 0) close(writer());
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{-1, -1};
  int error_;
};

std::vector<std::string> environment_with(std::vector<std::string> variables) {
  for (char** entry = environ; *entry; ++entry) variables.emplace_back(*entry);
  std::set<std::string> seen;
  std::erase_if(variables, [&](const std::string& variable) {
    const size_t equals = variable.find('=');
    return !seen.insert(variable.substr(0, equals)).second || equals == std::string::npos;
  });
  return variables;
}

// posix_spawn cannot enter a namespace. The caller has blocked the interrupts, and `mask` is what it had.
int start_in_read_only_view(const Subprocess& subprocess, const std::vector<char*>& command,
                            const std::vector<char*>& environment, const Pipe& out, const Pipe& err,
                            const sigset_t& mask, pid_t& child) {
  const ReadOnlyView view(subprocess.only_writable_folder);
  Pipe failure;
  if (failure.error()) return failure.error();
  child = fork();
  if (child < 0) return errno;
  int error = 0;
  if (child == 0) {
    setpgid(0, 0);
    // ldwhy's handlers would wait here for a lock that nobody frees.
    for (int signal = 1; signal < NSIG; ++signal) {
      if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    dup2(out.writer(), STDOUT_FILENO);
    dup2(err.writer(), STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    const bool is_confined = view.enter();
    if (is_confined && (subprocess.directory.empty() || chdir(subprocess.directory.c_str()) == 0))
      execvpe(command[0], command.data(), environment.data());
    error = is_confined ? errno : ENOTSUP;
    _exit(write(failure.writer(), &error, sizeof error) < 0 ? kNotStarted : 0);
  }
  failure.close_writer();
  if (read(failure.reader(), &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  return error;
}

int start(const Subprocess& subprocess, const Pipe& out, const Pipe& err, pid_t& child) {
  if (subprocess.command.empty()) return ENOENT;
  if (out.error() || err.error()) return std::max(out.error(), err.error());
  std::vector<std::string> command = subprocess.command;
  std::vector<std::string> environment = environment_with(subprocess.variables);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.writer(), STDERR_FILENO);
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
  const auto spawn = [&] {
    error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes, pointers_to(command).data(),
                         pointers_to(environment).data());
  };
  if (subprocess.only_writable_folder.empty()) {
    spawn();
  } else {
    bool has_landlock = false;
    std::thread([&] {
      has_landlock = confine_writes_to(subprocess.only_writable_folder);
      if (has_landlock) spawn();
    }).join();
    if (!has_landlock) {
      error = start_in_read_only_view(subprocess, pointers_to(command), pointers_to(environment), out, err,
                                      leftovers.earlier_mask, child);
    }
  }
  if (error == 0) leftovers.process_groups.push_back(child);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Both at once, since a child that has filled one pipe never closes the other.
void drain(const Pipe& out, const Pipe& err, SubprocessResult& result) {
  std::array<pollfd, 2> sources{{{out.reader(), POLLIN, 0}, {err.reader(), POLLIN, 0}}};
  std::array<char, 1 << 14> buffer{};
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    for (pollfd& source : sources) {
      if (source.revents == 0) continue;
      const ssize_t length = read(source.fd, buffer.data(), buffer.size());
      std::string& text = source.fd == out.reader() ? result.out : result.err;
      if (length > 0) {
        text.append(buffer.data(), static_cast<size_t>(length));
      } else if (length == 0 || errno != EINTR) {
        source.fd = -1;
      }
    }
  }
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return kNotStarted;
  }
  return WIFSIGNALED(status) ? kKilled + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

SubprocessResult run_subprocess(const Subprocess& subprocess) {
  Pipe out;
  Pipe err;
  pid_t child = 0;
  SubprocessResult result;
  result.start_error = start(subprocess, out, err, child);
  if (result.start_error) {
    result.status = kNotStarted;
    return result;
  }
  out.close_writer();
  err.close_writer();
  drain(out, err, result);
  result.status = wait_for(child);
  std::erase(Leftovers().process_groups, child);
  return result;
}

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_PATH | O_CLOEXEC);
  }
}

}  // namespace ldwhy
