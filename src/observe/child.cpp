#include "observe/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <map>
#include <system_error>

#include "files/disk_tree.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kOutputKept = 1 << 20;
constexpr int kPollMilliseconds = 20;
constexpr int kDescriptorsHeld = 32;

volatile std::sig_atomic_t stop_requested = 0;

// So that the report is still written, and the records are removed.
class StopSignals {
 public:
  StopSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      earlier_[i] = std::signal(kSignals[i], [](int) { stop_requested = 1; });
      if (earlier_[i] == SIG_IGN) std::signal(kSignals[i], SIG_IGN);
    }
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], earlier_[i]);
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<void (*)(int), kSignals.size()> earlier_{};
};

int start(const ChildRequest& request, int output, pid_t& child) {
  std::map<std::string_view, const char*> variables;
  const auto set = [&](const char* entry) { variables[split(entry, "=")[0]] = entry; };
  for (char** entry = environ; *entry; ++entry) set(*entry);
  for (const std::string& entry : request.variables) set(entry.c_str());
  std::vector<char*> environment;
  for (const auto& [name, entry] : variables) environment.push_back(const_cast<char*>(entry));
  environment.push_back(nullptr);
  std::vector<char*> arguments;
  for (const std::string& word : request.arguments) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  // The loader logs to the lowest free descriptor. A script that then says `exec 3>file` would get the log
  // there.
  for (int descriptor = STDERR_FILENO + 1; descriptor < kDescriptorsHeld; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) != 0)
      posix_spawn_file_actions_addopen(&actions, descriptor, "/", O_RDONLY, 0);
  }
  const int error =
      posix_spawn(&child, request.program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Returns whether there was anything to pass on.
bool relay(pollfd& source, int milliseconds, std::string& kept) {
  std::array<char, 1 << 16> buffer{};
  if (poll(&source, 1, milliseconds) <= 0) return false;
  const ssize_t length = read(source.fd, buffer.data(), buffer.size());
  if (length == 0) source.fd = -1;
  if (length <= 0) return false;
  std::fwrite(buffer.data(), 1, static_cast<size_t>(length), stderr);
  kept.append(buffer.data(), static_cast<size_t>(length));
  if (kept.size() > 2 * kOutputKept) kept.erase(0, kept.size() - kOutputKept);
  return true;
}

std::vector<pid_t> own_children() {
  const DiskTree disk;
  std::vector<pid_t> children;
  const auto entries = disk.list("/proc");
  for (const DirectoryEntry& entry : *entries) {
    const auto pid = parse_number(entry.name);
    if (!pid) continue;
    std::string stat;  // The file tree would go by its size, which is 0.
    std::getline(std::ifstream(format("/proc/{}/stat", entry.name)), stat);
    const auto fields = tokens(std::string_view(stat).substr(stat.rfind(')') + 1));
    if (fields.size() > 1 && parse_number(fields[1]) == static_cast<uint64_t>(getpid()))
      children.push_back(static_cast<pid_t>(*pid));
  }
  return children;
}

// The child stays in ldwhy's process group, to keep the terminal. As each process dies, its children become
// ours.
void kill_descendants(pid_t child) {
  for (std::vector<pid_t> generation{child}; !generation.empty(); generation = own_children()) {
    std::erase_if(generation, [](pid_t pid) { return kill(pid, SIGKILL) != 0; });
    if (generation.empty()) return;
    for (const pid_t pid : generation) waitpid(pid, nullptr, 0);
  }
}

void supervise(const ChildRequest& request, int output, ChildOutcome& outcome) {
  const auto started = std::chrono::steady_clock::now();
  pollfd source{output, POLLIN, 0};
  int status = 0;
  while (waitpid(outcome.pid, &status, WNOHANG) == 0 && !outcome.was_stopped()) {
    relay(source, source.fd < 0 ? 1 : kPollMilliseconds, outcome.output);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
    outcome.timed_out = request.seconds > 0 && elapsed.count() > request.seconds;
    outcome.interrupted = stop_requested != 0;
    if (outcome.was_stopped()) kill_descendants(outcome.pid);
  }
  outcome.interrupted = stop_requested != 0;
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // A process that it left behind may hold the pipe open, and go on printing.
  constexpr int kLastReads = 32;
  for (int i = 0; i < kLastReads && relay(source, 0, outcome.output);) ++i;
}

}  // namespace

ChildOutcome run_child(const ChildRequest& request) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const StopSignals signals;
  ChildOutcome outcome;
  outcome.start_error = start(request, ends[1], outcome.pid);
  close(ends[1]);
  if (!outcome.start_error) supervise(request, ends[0], outcome);
  close(ends[0]);
  return outcome;
}

RecordFolder::RecordFolder() {
  const char* top = std::getenv("TMPDIR");
  path_ = DiskTree().absolute(join_path(top && *top ? top : "/tmp", "ldwhy-XXXXXX"));
  if (!mkdtemp(path_.data()))
    throw std::system_error(errno, std::generic_category(),
                            format("cannot make a folder in {} (set TMPDIR)", directory_of(path_)));
}

RecordFolder::~RecordFolder() {
  const auto entries = DiskTree().list(path_);
  for (const DirectoryEntry& entry : *entries) unlink(join_path(path_, entry.name).c_str());
  rmdir(path_.c_str());
}

}  // namespace ldwhy
