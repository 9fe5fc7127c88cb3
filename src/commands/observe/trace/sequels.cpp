#include "commands/observe/trace/sequels.hpp"

#include <algorithm>

namespace ldwhy {

void Sequels::before_exec(pid_t pid) {
  // Bounded, since a number that is used again can close a circle.
  auto process = processes_.find(pid);
  for (size_t left = processes_.size(); left > 0 && process != processes_.end(); --left) {
    process->second.has_started_program = true;
    process = processes_.find(process->second.parent);
  }
}

void Sequels::after_exec(pid_t pid) { processes_[pid] = {processes_[pid].parent, ++now_}; }

Sequels::Ending Sequels::on_end(pid_t pid, bool has_failed) {
  const Process& process = processes_[pid];
  if (has_failed) start_of_last_failure_ = std::max(start_of_last_failure_, process.start);
  // A forked worker ends well after it has handed its failure to its parent.
  return {now_, has_failed, process.has_started_program || (!has_failed && !process.is_fork)};
}

bool Sequels::was_got_over(const Ending& ending) const {
  // A script may clean up after a program that has failed, and then pass its status on.
  return ending.has_gone_on || (ending.has_failed ? start_of_last_failure_ : now_) > ending.time;
}

}  // namespace ldwhy
