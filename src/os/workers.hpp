#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ldwhy {

struct WorkerLimits {
  size_t processes = 1;
  double seconds = 0;  // Of processor time for one item; 0 for no limit.
};

struct WorkerOutcome {
  std::string answer{};
  std::string failure{};  // Why there is no answer.
};

// Calls work(0) to work(count - 1) in child processes, so that an item that crashes, hangs or fills the
// memory costs no other. A child takes item after item, and keeps its state between them. None outlives the
// caller, which must have one thread. Throws SystemError if no child can be started.
std::vector<WorkerOutcome> run_in_workers(size_t count, const std::function<std::string(size_t)>& work,
                                          const WorkerLimits& limits,
                                          const std::function<void(size_t done, size_t total)>& progress);

}  // namespace ldwhy
