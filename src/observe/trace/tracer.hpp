#pragma once

#include <memory>
#include <set>

#include "observe/trace/loader_watch.hpp"
#include "observe/trace/sequels.hpp"
#include "observe/trace/short_write.hpp"
#include "observe/trace/trap_keeper.hpp"
#include "observe/trace/wait_keeper.hpp"

namespace ldwhy {

// Watches a child and its descendants with ptrace, and lets go of any process that this would change.
class Tracer {
 public:
  // With `overhears`, it reads what a thread prints soon after a refusal.
  explicit Tracer(bool overhears) : overhears_(overhears) {}

  // For a child that has yet to run `program`.
  void attach(pid_t child, const std::string& program);
  // Takes each status that waitpid gives, and resumes the thread.
  void on_status(pid_t id, int status);
  // Ends the waits whose time is up. Returns how soon it is to be called again.
  std::chrono::milliseconds keep_time();
  // Each thread goes at its next status.
  void release_all(std::string_view reason);
  bool is_idle() const { return threads_.empty() && unclaimed_.empty(); }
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
    ShortWrite write{};
    bool has_calls_followed = false;
    Breakpoints armed{};
    bool is_leaving = false;
    bool is_stepping = false;
    uint64_t stepping_from = 0;  // Until the step is made: a signal can bring the thread there again.
    bool has_called_exit = false;
    int calls_to_overhear = 0;
    int static_calls = 0;
    pid_t awaited = 0;                // It is held until that process has been let go.
    std::string attempted_program{};  // If the thread lives on, the kernel has refused it.
  };

  void on_stop(Thread& thread, int status);
  void on_birth(const Thread& parent);
  void on_exec(pid_t pid);
  int on_breakpoint(Thread& thread, int signal);
  void on_system_call(Thread& thread);
  void on_signal(Thread& thread, int signal);
  void before_exec(Thread& thread, const std::string& path);
  void before_ptrace(Thread& thread, uint64_t request, uint64_t target);
  void note_refused_program(Thread& thread);
  void note_unwatched(const Thread& thread, std::string_view reason, std::string program = "");
  void release(pid_t pid, std::string_view reason, const std::string& program = "");
  void resume(Thread& thread, int signal = 0);
  void resume_those_held();
  void forget(pid_t id);
  void keep(RecordedProcess process, const Sequels::Ending& ending = {});

  bool overhears_;
  pid_t child_ = 0;
  CodeFiles files_;
  std::map<pid_t, Thread> threads_;
  std::map<pid_t, int> unclaimed_;  // The first status of a thread whose parent has yet to report it.
  std::vector<pid_t> held_;
  std::map<pid_t, uint64_t> births_;
  WaitKeeper::Clock::time_point next_look_;
  std::set<std::pair<int, pid_t>> deliveries_;
  std::map<std::string, size_t> identities_;  // With their places in the record.
  Sequels sequels_;
  std::vector<Sequels::Ending> endings_;  // One for each process in the record.
  RunRecord trace_;
};

}  // namespace ldwhy
