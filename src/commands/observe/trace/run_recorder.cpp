#include "commands/observe/trace/run_recorder.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostOverheard = 1 << 20;

// A build starts the same few programs thousands of times.
std::string identity_of(const RecordedProcess& process) {
  std::string identity = format("{}\n{}\n{} {} {} {} {}", process.program, process.last_error,
                                process.inherited, process.has_failed, static_cast<int>(process.start),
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
    return known.program == process.program && known.reason == process.reason &&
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

}  // namespace ldwhy
