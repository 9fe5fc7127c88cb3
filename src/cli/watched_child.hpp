#pragma once

#include "cli/command_line.hpp"
#include "commands/observe/recording.hpp"

namespace ldwhy {

// What `run` and `import` share.
class WatchedChild {
 public:
  explicit WatchedChild(double seconds) : seconds_(seconds) {}

  void declare(CommandLine& line);
  // Throws UsageError for a bad option, or if there is no such program.
  ChildRequest request(const Words& command, const Options& options) const;

 private:
  double seconds_;  // 0 for no limit.
};

// Returns the exit status. Throws UsageError if the child could not be started for a reason outside its file.
int deliver_run(const Recording& recording, const Words& words, const Options& options);

}  // namespace ldwhy
