#include "os/workers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <list>
#include <optional>

#include "os/posix/plumbing.hpp"
#include "os/this_process.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Work = std::function<std::string(size_t)>;

// Waiting is counted in ticks and not by the clock, which goes on while the job is suspended.
constexpr std::chrono::milliseconds kTick(250);
constexpr double kLongestWaitInSeconds = 20;

bool send_message(int socket, const std::string& text) {
  const size_t length = text.size();
  const std::string whole = std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    rest.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

bool receive_exactly(int socket, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(socket, bytes + done, size - done, 0);
    if (received <= 0) return false;
    done += static_cast<size_t>(received);
  }
  return true;
}

std::optional<std::string> receive_message(int socket) {
  size_t length = 0;
  if (!receive_exactly(socket, reinterpret_cast<char*>(&length), sizeof length)) return std::nullopt;
  std::string text(length, '\0');
  return receive_exactly(socket, text.data(), length) ? std::optional(std::move(text)) : std::nullopt;
}

void serve(int socket, pid_t parent, const Work& work) {
  if (!die_with_parent(parent)) return;
  // A core file would land in the user's tree.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  // Source code can make clang read standard input, and print what it likes.
  socket = fcntl(socket, F_DUPFD, STDERR_FILENO + 1);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  while (const auto item = receive_message(socket)) send_message(socket, work(std::stoul(*item)));
}

class Worker {
 public:
  explicit Worker(const Work& work)
      : child_(fork_child([&, parent = getpid()](int socket) { serve(socket, parent, work); })) {
    if (child_.id < 0) throw SystemError("cannot start a process");
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (child_.id > 0) stop();
  }

  int socket() const { return child_.socket; }
  size_t item() const { return item_; }

  void start(size_t item) {
    item_ = item;
    time_at_start_ = time_at_tick_ = processor_time();
    idle_ticks_ = 0;
    send_message(child_.socket, std::to_string(item));
  }

  WorkerOutcome collect() {
    if (auto answer = receive_message(child_.socket)) return {.answer = std::move(*answer)};
    const int status = stop();
    return {.failure = WIFSIGNALED(status) ? format("its analysis crashed ({})", strsignal(WTERMSIG(status)))
                                           : "its analysis crashed"};
  }

  // To be asked once in each tick.
  std::optional<WorkerOutcome> passed_limit(double seconds) {
    const double time = processor_time();
    idle_ticks_ = time == time_at_tick_ ? idle_ticks_ + 1 : 0;
    time_at_tick_ = time;
    if (resident_pages() > sysconf(_SC_PHYS_PAGES) / 2)
      return WorkerOutcome{.failure = "its analysis took half of this machine's memory"};
    if (seconds == 0) return std::nullopt;
    if (time - time_at_start_ > seconds)
      return WorkerOutcome{.failure = format("its analysis took over {} s (--timeout allows more)", seconds)};
    if (idle_ticks_ * kTick > std::chrono::duration<double>(std::min(seconds, kLongestWaitInSeconds)))
      return WorkerOutcome{.failure = "it includes a file that gives no answer, such as a pipe"};
    return std::nullopt;
  }

 private:
  int stop() {
    int status = 0;
    kill(child_.id, SIGKILL);
    waitpid(child_.id, &status, 0);
    child_.id = -1;
    return status;
  }

  double processor_time() const {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(child_.id, &clock) == 0) clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / std::nano::den;
  }

  long resident_pages() const {
    const std::string sizes = disk::read_stream(format("/proc/{}/statm", child_.id)).or_empty();
    const auto pages = tokens(sizes);
    return pages.size() < 2 ? 0 : std::stol(std::string(pages[1]));
  }

  ForkedChild child_;
  size_t item_ = 0;
  double time_at_start_ = 0;
  double time_at_tick_ = 0;
  int idle_ticks_ = 0;
};

}  // namespace

std::vector<WorkerOutcome> run_in_workers(size_t count, const Work& work, const WorkerLimits& limits,
                                          const std::function<void(size_t, size_t)>& progress) {
  std::signal(SIGCHLD, SIG_DFL);  // Where it is ignored, a child's status is lost.
  std::vector<WorkerOutcome> outcomes(count);
  std::list<Worker> workers;
  size_t next = 0;
  auto next_tick = std::chrono::steady_clock::now() + kTick;
  for (size_t done = 0; done < count;) {
    while (workers.size() < limits.processes && next < count) workers.emplace_back(work).start(next++);
    std::vector<pollfd> sockets;
    for (const Worker& worker : workers) sockets.push_back({worker.socket(), POLLIN, 0});
    poll(sockets.data(), sockets.size(), static_cast<int>(kTick.count()));
    const bool is_tick = std::chrono::steady_clock::now() >= next_tick;
    if (is_tick) next_tick = std::chrono::steady_clock::now() + kTick;

    auto position = workers.begin();
    for (const pollfd& socket : sockets) {
      const auto worker = position++;
      std::optional<WorkerOutcome> outcome;
      if (socket.revents != 0) {
        outcome = worker->collect();
      } else if (is_tick) {
        outcome = worker->passed_limit(limits.seconds);
      }
      if (!outcome) continue;
      outcomes[worker->item()] = *outcome;
      progress(++done, count);
      if (outcome->failure.empty() && next < count) {
        worker->start(next++);
      } else {
        workers.erase(worker);
      }
    }
  }
  return outcomes;
}

}  // namespace ldwhy
