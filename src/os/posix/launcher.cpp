#include "os/launcher.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/disk.hpp"
#include "os/linux/held_signals.hpp"
#include "os/posix/leftovers.hpp"
#include "os/posix/plumbing.hpp"

namespace ldwhy {

int become(const std::vector<std::string>& command) {
  const ExecWords words(command);
  execvp(words.get()[0], words.get());
  return errno;
}

SubprocessResult run_in_own_place(const std::vector<std::string>& command) {
  const HeldSignals held;
  const ForkedChild child = fork_child([&](int socket) {
    held.restore();
    const int error = become(command);
    send(socket, &error, sizeof error, MSG_NOSIGNAL);
  });
  if (child.id < 0) return {.start_error = errno};
  SubprocessResult result;
  if (read(child.socket, &result.start_error, sizeof result.start_error) <= 0) result.start_error = 0;
  int status = 0;
  while (waitpid(child.id, &status, WNOHANG) == 0) {
    const auto details = held.take(std::chrono::seconds(1));
    if (!details || details->si_signo == SIGCHLD) continue;
    const int signal = details->si_signo;
    // What the terminal sends has reached the child too.
    if (details->si_code != SI_KERNEL) kill(child.id, signal);
    if (signal != SIGTSTP && signal != SIGTTIN && signal != SIGTTOU) continue;
    HeldSignals::stop_this_process(signal);
    kill(child.id, SIGCONT);
  }
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal != 0 ? 128 + result.signal : WEXITSTATUS(status);
  return result;
}

void die_of(int signal) {
  // A dump of ldwhy would only hide that of the program which crashed.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::signal(signal, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
  raise(signal);
  _exit(128 + signal);
}

ProvisionalFiles::ProvisionalFiles(const std::vector<std::string>& paths) {
  const Leftovers leftovers;
  for (const std::string& path : paths) {
    const auto status = disk::link_status(path);
    if (!status || (status->kind != FileKind::Regular && status->kind != FileKind::Symlink)) continue;
    paths_.push_back(path);
    leftovers.folders.push_back(path);
  }
}

ProvisionalFiles::~ProvisionalFiles() {
  for (const std::string& path : paths_) unlink(path.c_str());
  keep();
}

void ProvisionalFiles::keep() {
  const Leftovers leftovers;
  for (const std::string& path : paths_) std::erase(leftovers.folders, path);
  paths_.clear();
}

}  // namespace ldwhy
