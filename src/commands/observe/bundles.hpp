#pragma once

#include "commands/observe/replay.hpp"
#include "files/memory_tree.hpp"

// What is peculiar to a command that unpacks or mounts its own libraries.
namespace ldwhy {

// The machine with the files that the run has taken away again.
class RestoredMachine {
 public:
  RestoredMachine(const Checker& now, const std::vector<GoneFile>& gone);

  const Checker& checker() const { return checker_; }
  // Says so of a finding about such files, and drops the advice that needs them to be there.
  void allow_for_absence(Finding& finding) const;

 private:
  struct Files final : MemoryTree {
    Files(const FileTree& below, const std::vector<GoneFile>& gone);
  };

  const FileTree& now_;
  const std::vector<GoneFile>& gone_;
  Files files_;
  TargetSystem system_;
  Inventory inventory_;
  Checker checker_;
};

// Where a process fails only for the LD_LIBRARY_PATH that was meant for the program which started it, the
// cure is not to pass that on.
void blame_leaked_path(const RecordedProcess& process, const Checker& checker,
                       const std::vector<GoneFile>& gone, Replay& result);

}  // namespace ldwhy
