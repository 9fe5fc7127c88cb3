#pragma once

#include <memory>
#include <set>

#include "commands/observe/trace/file_keeper.hpp"
#include "commands/observe/trace/loader_watch.hpp"
#include "commands/observe/trace/run_recorder.hpp"
#include "os/linux/signal_flood.hpp"
#include "os/linux/signal_router.hpp"
#include "os/linux/transfer_keeper.hpp"
#include "os/linux/trap_keeper.hpp"
#include "os/linux/wait_keeper.hpp"

namespace ldwhy {

// Watches a child and its descendants with ptrace, and lets go of any process that this would change. It
// stops at every system call: only so can it undo each side effect of tracing.
class Tracer {
 public:
  // Attaches to a child that has yet to run `program`. With `overhears`, it reads what a thread prints soon
  // after a refusal.
  Tracer(pid_t child, const std::string& program, bool overhears);

  // Takes each status that waitpid gives, and resumes the thread.
  void on_status(pid_t id, int status);
  // Ends the waits whose time is up. Returns how soon it is to be called again.
  std::chrono::milliseconds keep_time();
  // Each thread goes at its next status, or with `is_patient` once its transfer is over.
  void release_all(const Fact& reason, bool is_patient);
  bool is_idle() const { return threads_.empty() && unclaimed_.empty(); }
  bool has_transfer_under_way() const;
  // Whether a traced process has got this signal from that sender, since this was last asked.
  bool take_delivery(int signal, pid_t sender) { return deliveries_.erase({signal, sender}) > 0; }
  bool is_tracing(pid_t thread) const { return threads_.contains(thread); }
  bool has_traced_number(pid_t pid) const { return births_.contains(pid); }
  // The process that has this number now.
  bool has_traced(pid_t pid) const;
  RunRecord finish() &&;

 private:
  struct Thread : WatchedThread {
    pid_t pid = 0;
    std::shared_ptr<LoaderWatch> watch{};  // Null before the child's first exec.
    std::optional<TrapKeeper> trap{};      // So is this.
    WaitKeeper wait{};
    TransferKeeper transfer{};
    SignalFlood flood{};
    std::optional<SystemCall> call{};  // The one that it is in.
    bool has_seen_signal = false;      // In its process, since that began.
    bool is_newborn = false;
    Breakpoints armed{};
    bool is_leaving = false;
    bool must_leave_now = false;
    bool is_stepping = false;
    uint64_t stepping_from = 0;  // Until the step is made: a signal can bring the thread there again.
    bool has_called_exit = false;
    int calls_to_overhear = 0;
    pid_t awaited = 0;  // It is held until that process has been let go.
    int held_signal = 0;
    std::string attempted_program{};  // If the thread lives on, the kernel has refused it.
  };

  void on_stop(Thread& thread, int status);
  void on_birth(const Thread& parent);
  void on_exec(pid_t pid);
  void on_exit(Thread& thread);
  int on_breakpoint(Thread& thread, int signal);
  void on_call_entered(Thread& thread);
  void on_call_ended(Thread& thread);
  int on_signal(Thread& thread, int signal);
  bool was_woken(const Thread& thread) const;
  void before_exec(Thread& thread, std::string path);
  void before_ptrace(Thread& thread, uint64_t request, uint64_t target);
  void note_refused_program(Thread& thread);
  void note_unwatched(const Thread& thread, const Fact& reason, std::string program = "");
  void release(pid_t pid, const Fact& reason, const std::string& program = "");
  void release_to_debugger(Thread& debugger, pid_t pid, const Fact& reason);
  void resume(Thread& thread, int signal = 0);
  void resume_those_held();
  void forget(pid_t id);

  bool overhears_;
  pid_t child_;
  CodeFiles files_;
  FileKeeper keeper_;
  std::map<pid_t, Thread> threads_;
  std::map<pid_t, int> unclaimed_;  // The first status of a thread whose parent has yet to report it.
  std::vector<pid_t> held_;
  std::map<pid_t, uint64_t> births_;
  SignalRouter router_;
  SocketLimits sockets_;
  std::set<std::pair<int, pid_t>> deliveries_;
  Sequels sequels_;
  RunRecorder recorder_;
};

}  // namespace ldwhy
