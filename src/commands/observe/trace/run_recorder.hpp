#pragma once

#include "commands/observe/recorded_process.hpp"
#include "commands/observe/trace/sequels.hpp"

namespace ldwhy {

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
