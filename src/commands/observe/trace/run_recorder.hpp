#pragma once

#include <sys/types.h>

#include "commands/observe/recorded_process.hpp"

namespace ldwhy {

// Tells from what came after a refusal whether the command got over it. Time is counted in programs started.
class Sequels {
 public:
  struct Ending {
    size_t time = 0;
    bool has_failed = false;
    bool has_gone_on = false;
  };

  void on_fork(pid_t parent, pid_t child) { processes_[child] = {parent, now_, true}; }
  // Before the program that it replaces has ended.
  void before_exec(pid_t pid);
  void after_exec(pid_t pid);
  void on_refusal(pid_t pid) { processes_[pid].has_started_program = false; }
  Ending on_end(pid_t pid, bool has_failed);
  // Once the command has ended.
  bool was_got_over(const Ending& ending) const;

 private:
  struct Process {
    pid_t parent = 0;
    size_t start = 0;
    bool is_fork = false;
    bool has_started_program = false;
  };

  std::map<pid_t, Process> processes_;
  size_t now_ = 0;
  size_t start_of_last_failure_ = 0;
};

// Collects the record of a run, and leaves out what only repeats itself.
class RunRecorder {
 public:
  explicit RunRecorder(pid_t child) : child_(child) {}

  void add(RecordedProcess process, const Sequels::Ending& ending = {});
  void add_unwatched(Unwatched process);
  void overhear(std::string_view text);
  RunRecord finish(const Sequels& sequels) &&;

 private:
  pid_t child_;
  std::map<std::string, size_t> identities_;  // With their places in the record.
  std::vector<Sequels::Ending> endings_;      // One for each process in the record.
  RunRecord record_;
};

}  // namespace ldwhy
