#include "commands/observe/trace/run_recorder.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostOverheard = 1 << 20;

// A build starts the same few programs thousands of times.
std::string identity_of(const RecordedProcess& process) {
  std::string identity =
      format("{}\n{}\n{} {} {} {} {} {}", process.program, process.last_error, process.inherited,
             process.has_failed, process.has_crashed, static_cast<int>(process.start),
             process.was_ended_by_loader, process.has_other_root);
  bool depends_on_folder = !is_absolute(process.program) || !process.variables.empty();
  for (const auto& [name, value] : process.variables) identity += format("\n{}={}", name, value);
  for (const RecordedOpening& one : process.openings) {
    identity += format("\n{} {} {}", one.opening.name, static_cast<int>(one.progress), one.opening.lazy);
    depends_on_folder |= !is_absolute(one.opening.name);
  }
  return depends_on_folder ? identity + '\n' + process.folder : identity;
}

}  // namespace

void RunRecorder::add(RecordedProcess process, const Sequels::Ending& ending) {
  // A start that was cut off or left unwatched says nothing.
  if (process.start == Progress::Loading) return;
  const auto [known, is_new] = identities_.try_emplace(identity_of(process), endings_.size());
  if (is_new || process.pid == child_) {
    record_.processes.push_back(std::move(process));
    endings_.push_back(ending);
  } else {
    endings_[known->second] = ending;
  }
}

void RunRecorder::add_unwatched(Unwatched process) {
  const bool is_known = std::ranges::any_of(record_.unwatched, [&](const Unwatched& known) {
    return known.program == process.program && known.obstacle == process.obstacle &&
           (known.pid == child_ || process.pid != child_);
  });
  if (!is_known) record_.unwatched.push_back(std::move(process));
}

void RunRecorder::overhear(std::string_view text) {
  record_.overheard += text;
  if (record_.overheard.size() > 2 * kMostOverheard) record_.overheard.erase(0, kMostOverheard);
}

RunRecord RunRecorder::finish(const Sequels& sequels) && {
  for (size_t i = 0; i < endings_.size(); ++i)
    record_.processes[i].was_got_over = sequels.was_got_over(endings_[i]);
  return std::move(record_);
}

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
