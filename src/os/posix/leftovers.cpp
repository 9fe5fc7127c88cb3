#include "os/posix/leftovers.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <string_view>

#include "os/disk.hpp"
#include "os/temporary_folder.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

struct Lists {
  std::vector<std::string> folders;
  std::vector<pid_t> process_groups;
};

// Never destroyed, since a signal may come while ldwhy exits.
Lists& lists() {
  static Lists& all = *new Lists;
  return all;
}

std::atomic_flag lists_are_held;

// A signal handler cannot take a mutex.
void hold_lists() {
  while (lists_are_held.test_and_set(std::memory_order_acquire)) poll(nullptr, 0, 1);
}

sigset_t interrupt_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : kInterrupts) sigaddset(&set, signal);
  return set;
}

void signal_and_wait(const std::vector<pid_t>& groups, int signal) {
  constexpr int kMostMilliseconds = 200;
  const auto is_alive = [](pid_t group) {
    waitpid(group, nullptr, WNOHANG);
    return kill(-group, 0) == 0;
  };
  for (const pid_t group : groups) kill(-group, signal);
  for (int i = 0; i < kMostMilliseconds && std::ranges::any_of(groups, is_alive); ++i) poll(nullptr, 0, 1);
}

// With all that it holds, following no link. It runs in a signal handler, so it avoids opendir, which
// allocates.
void remove_entry(int parent, const char* name) {
  constexpr int kMostPasses = 8;  // Another thread may still be adding files.
  if (unlinkat(parent, name, 0) == 0) return;
  for (int pass = 0; pass < kMostPasses && unlinkat(parent, name, AT_REMOVEDIR) != 0; ++pass) {
    if (errno != ENOTEMPTY && errno != EEXIST) return;
    fchmodat(parent, name, S_IRWXU, 0);
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 2 * sizeof(dirent64)> buffer{};
    while (const long length =
               std::max(0L, syscall(SYS_getdents64, folder, buffer.data(), sizeof(dirent64)))) {
      for (long at = 0; at < length;) {
        const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
        const std::string_view inner = entry->d_name;
        if (inner != "." && inner != "..") remove_entry(folder, entry->d_name);
        at += entry->d_reclen;
      }
    }
    close(folder);
  }
}

// It keeps the lock, so that no other thread starts a child, or reports the death of one.
void on_interrupt(int signal) {
  hold_lists();
  signal_and_wait(lists().process_groups, SIGTERM);
  signal_and_wait(lists().process_groups, SIGKILL);
  for (const std::string& folder : lists().folders) remove_entry(AT_FDCWD, folder.c_str());
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  _exit(128 + signal);  // The first process of a container is immune to its own signals.
}

void catch_interrupts() {
  for (const int signal : kInterrupts) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_interrupt;
    action.sa_mask = interrupt_set();
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

Leftovers::Leftovers() : folders(lists().folders), process_groups(lists().process_groups) {
  const sigset_t interrupts = interrupt_set();
  pthread_sigmask(SIG_BLOCK, &interrupts, &earlier_mask);
  hold_lists();
  catch_interrupts();
}

Leftovers::~Leftovers() {
  lists_are_held.clear(std::memory_order_release);
  pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr);
}

std::string temporary_place(bool is_for_large_files) {
  if (const char* chosen = std::getenv("TMPDIR"); chosen && *chosen) return chosen;
  // /var/tmp is on a disk, where /tmp is often in memory.
  return is_for_large_files && disk::may_write("/var/tmp") ? "/var/tmp" : "/tmp";
}

TemporaryFolder::TemporaryFolder() {
  const std::string top = temporary_place();
  const Leftovers leftovers;
  std::array<char, PATH_MAX> real{};
  if (realpath(top.c_str(), real.data())) path_ = join_path(real.data(), "ldwhy-XXXXXX");
  if (path_.empty() || !mkdtemp(path_.data())) {
    throw UsageError(
        format("cannot make a folder in {}: {}; TMPDIR names another place", top, std::strerror(errno)));
  }
  leftovers.folders.push_back(path_);
}

TemporaryFolder::~TemporaryFolder() {
  const Leftovers leftovers;
  remove_entry(AT_FDCWD, path_.c_str());
  std::erase(leftovers.folders, path_);
}

}  // namespace ldwhy
