#include "commands/observe/trace/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <utility>

#include "commands/observe/trace/tracer.hpp"
#include "findings/facts/runs.hpp"
#include "os/linux/child_output.hpp"
#include "os/linux/held_signals.hpp"
#include "os/linux/stops.hpp"
#include "os/posix/plumbing.hpp"
#include "os/streams.hpp"
#include "os/this_process.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTick = 20ms;
constexpr auto kTimeToCleanUp = 5s;      // Between SIGTERM and SIGKILL.
constexpr auto kTimeToDie = 2s;          // After SIGKILL, which another user's process does not get.
constexpr auto kTimeForStragglers = 1s;  // Helpers that end when their parent does.
constexpr auto kTimeForBusyOnes = 4s;
constexpr auto kTimeForDelivery = 100ms;  // Of a signal that went to the whole process group.
constexpr auto kTimeUntilRemark = 2s;

bool is_busy(pid_t pid) { return has(std::array{'R', 'D'}, ProcessView(pid).life().state); }

// Parents come before their children. An orphan is known by its having been traced.
std::vector<pid_t> living_descendants(const Tracer& tracer, pid_t spared) {
  if (!ProcessView::is_available()) return {};
  std::multimap<pid_t, pid_t> children;
  const auto entries = disk::list("/proc").or_empty();
  for (const DirectoryEntry& entry : entries) {
    const auto pid = static_cast<pid_t>(parse_number(entry.name).value_or(0));
    if (pid == 0 || pid == spared) continue;
    const ProcessView::Life life = ProcessView(pid).life();
    if (life.has_ended() && life.threads <= 1) continue;
    const bool is_orphan = tracer.has_traced(pid) && !tracer.has_traced(life.parent);
    children.emplace(is_orphan ? getpid() : life.parent, pid);
  }
  std::vector<pid_t> family{getpid()};
  for (size_t i = 0; i < family.size(); ++i) {
    while (const auto child = children.extract(family[i])) family.push_back(child.mapped());
  }
  return {family.begin() + 1, family.end()};
}

// Waits for the child and fills in how it ended. Meanwhile it feeds the tracer, keeps the time limit and
// stands in for the child where signals are concerned. `relay` is a child to spare.
//
// The child stays in ldwhy's process group, so it keeps the terminal and gets Ctrl-C and Ctrl-Z itself.
class Supervisor {
 public:
  Supervisor(const ChildRequest& request, const HeldSignals& signals, Tracer& tracer, pid_t relay,
             ChildOutcome& outcome)
      : request_(request), signals_(signals), tracer_(tracer), relay_(relay), outcome_(outcome) {}

  void run() {
    while (!has_ended_ && ending_signal_ == 0 && !outcome_.timed_out) {
      step(request_.seconds > 0 || !arrivals_.empty() || stop_signal_ != 0 ? kTick : 1h);
      outcome_.timed_out = !has_ended_ && is_past_limit();
    }
    if (ending_signal_ == 0 && !outcome_.timed_out) wait_for_stragglers();
    if (outcome_.was_stopped() && !has_hung_up_) end_descendants();
    let_go();
    while (signals_.take(0ms)) continue;
  }

 private:
  struct Arrival {
    siginfo_t details;
    Clock::time_point due;
  };

  bool is_past_limit() const {
    return request_.seconds > 0 && Clock::now() - started_ > std::chrono::duration<double>(request_.seconds);
  }

  void step(std::chrono::milliseconds patience) {
    const auto signal = signals_.take(std::min(patience, tracer_.keep_time()));
    // All are heard before any is resumed, or a few busy threads would starve the rest.
    std::vector<std::pair<pid_t, int>> news;
    int status = 0;
    for (pid_t id = 0; (id = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;)
      news.emplace_back(id, status);
    for (const auto& [id, its_status] : news) {
      if (id == outcome_.pid && !has_ended_) on_status_of_child(its_status);
      tracer_.on_status(id, its_status);
    }
    if (signal && signal->si_signo != SIGCHLD)
      arrivals_.push_back({*signal, Clock::now() + kTimeForDelivery});
    for (; !arrivals_.empty() && arrivals_.front().due <= Clock::now(); arrivals_.pop_front())
      on_signal(arrivals_.front().details);
    // Not before the child has stopped: it needs its tracer to get that far, and it may choose not to.
    if (stop_signal_ != 0 && is_stopped_) {
      HeldSignals::stop_this_process(std::exchange(stop_signal_, 0));
      is_stopped_ = false;
      if (!was_stop_shared_) kill(outcome_.pid, SIGCONT);
    }
  }

  template <class Condition>
  bool wait_until(const Condition& is_met, Clock::duration patience) {
    const auto deadline = Clock::now() + patience;
    for (auto next_look = Clock::now(); Clock::now() < deadline; step(1ms)) {
      if (Clock::now() < next_look) continue;
      if (is_met()) return true;
      next_look = Clock::now() + kTick;
    }
    return false;
  }

  void wait_for_stragglers() {
    const auto is_over = [&] { return tracer_.is_idle() && arrivals_.empty(); };
    if (wait_until(is_over, kTimeForStragglers)) return;
    // On a loaded machine they need longer.
    if (std::ranges::any_of(living_descendants(tracer_, relay_), is_busy))
      wait_until(is_over, kTimeForBusyOnes);
  }

  void let_go() {
    const Fact reason = outcome_.was_stopped() ? Fact() : obstacle::outlived_command();
    const auto is_over = [&] {
      tracer_.release_all(reason, !is_past_limit() && (!outcome_.was_stopped() || has_hung_up_));
      return tracer_.is_idle();
    };
    if (wait_until(is_over, kTimeUntilRemark)) return;
    if (tracer_.has_transfer_under_way())
      write_standard_error(
          "ldwhy: waiting for a background job to finish a read or write; Ctrl-C cuts that short\n");
    while (!is_over()) step(kTick);
  }

  void on_status_of_child(int status) {
    has_ended_ = !WIFSTOPPED(status);
    // A tracer also hears of a signal that is yet to be delivered.
    is_stopped_ = !has_ended_ && (event_of(status) != 0 || !tracer_.is_tracing(outcome_.pid)) &&
                  has(std::array{SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU}, WSTOPSIG(status));
    if (is_stopped_ && stop_signal_ == 0 && arrivals_.empty() && has_suspended_itself(WSTOPSIG(status))) {
      stop_signal_ = SIGTSTP;
      was_stop_shared_ = true;
    }
    outcome_.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    outcome_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  // As a program does that reads Ctrl-Z as a key. The shell gives no prompt until ldwhy stops too.
  bool has_suspended_itself(int signal) {
    const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
    const bool is_in_foreground = tcgetpgrp(terminal) == getpgrp();
    // Another of its processes may be about to continue it, and needs its tracer for that.
    return is_in_foreground && (signal == SIGTSTP || (tracer_.take_delivery(signal, outcome_.pid) &&
                                                      living_descendants(tracer_, relay_).size() == 1));
  }

  void on_signal(const siginfo_t& details) {
    const int signal = details.si_signo;
    const bool is_from_terminal = details.si_code == SI_KERNEL && signal != SIGALRM;
    const bool is_shared = is_from_terminal || tracer_.take_delivery(signal, details.si_pid);
    if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) {
      stop_signal_ = signal;
      was_stop_shared_ = is_shared;
    } else if (has(std::array{SIGINT, SIGTERM, SIGHUP, SIGQUIT}, signal)) {
      // A script's `kill 0` is the command's own business.
      if (is_shared && !is_from_terminal && tracer_.has_traced_number(details.si_pid)) return;
      outcome_.interrupted = true;
      // A server takes SIGHUP as the word to reload.
      if ((!is_shared && signal != SIGHUP) || !request_.may_handle_interrupts) {
        ending_signal_ = is_shared ? SIGTERM : signal;
        return;
      }
      has_hung_up_ = is_shared && signal == SIGHUP;  // What was started with nohup lives on.
    }
    // A terminal that hangs up tells only the leader of its session.
    const bool is_for_leader = is_from_terminal && signal == SIGHUP && getsid(0) == getpid();
    if ((!is_shared || is_for_leader) && !has_ended_) kill(outcome_.pid, signal);
  }

  // Returns whether there were none.
  bool signal_descendants(int signal, int for_child) const {
    std::vector<pid_t> all = living_descendants(tracer_, relay_);
    if (!has_ended_) add_once(all, outcome_.pid);
    for (const pid_t pid : all) kill(pid, pid == outcome_.pid ? for_child : signal);
    return all.empty();
  }

  void end_descendants() {
    // So that unwatched ones are still found when their parents have gone. Any sooner, a daemon would see it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal_descendants(SIGTERM, ending_signal_ != 0 ? ending_signal_ : SIGTERM);
    signal_descendants(SIGCONT, SIGCONT);
    if (!wait_until([&] { return signal_descendants(0, 0); }, kTimeToCleanUp))
      wait_until([&] { return signal_descendants(SIGKILL, SIGKILL); }, kTimeToDie);
  }

  const ChildRequest& request_;
  const HeldSignals& signals_;
  Tracer& tracer_;
  pid_t relay_;
  ChildOutcome& outcome_;
  Clock::time_point started_ = Clock::now();
  std::deque<Arrival> arrivals_;
  bool has_ended_ = false;
  bool is_stopped_ = false;
  bool has_hung_up_ = false;
  bool was_stop_shared_ = false;
  int ending_signal_ = 0;
  int stop_signal_ = 0;
};

}  // namespace

ChildOutcome run_child(const ChildRequest& request) {
  const ExecWords arguments(request.arguments);
  const ExecWords environment(own_environment(request.variables));
  const HeldSignals signals;
  ChildOutput output;
  // One way goes the word that tracing has begun, and the other way the errno of an exec that failed.
  const ForkedChild child = fork_child([&](int socket) {
    if (char word = 0; recv(socket, &word, 1, 0) != 1) return;
    output.connect();
    signals.restore();
    execve(request.program.c_str(), arguments.get(), environment.get());
    const int error = errno;
    send(socket, &error, sizeof error, MSG_NOSIGNAL);
  });
  if (child.id < 0) throw SystemError("cannot start the command");
  ChildOutcome outcome{.pid = child.id};
  Tracer tracer(outcome.pid, request.program, !output.is_readable());
  send(child.socket, "", 1, MSG_NOSIGNAL);
  Supervisor(request, signals, tracer, output.relay(), outcome).run();
  recv(child.socket, &outcome.start_error, sizeof outcome.start_error, MSG_DONTWAIT);
  outcome.trace = std::move(tracer).finish();
  signals.restore();
  outcome.output = output.finish() + outcome.trace.overheard;
  return outcome;
}

}  // namespace ldwhy
