#pragma once

#include <functional>

#include "findings/finding.hpp"
#include "os/workers.hpp"
#include "port/compilations.hpp"
#include "port/machine.hpp"

namespace ldwhy::port {

// What breaks on `machine` in each file. A file that cannot be examined is one of the problems.
// Throws UsageError if the target's headers are missing.
Report survey(const std::vector<Compilation>& compilations, const Machine& machine,
              const std::string& sysroot, bool audits, const WorkerLimits& limits,
              const std::function<void(size_t done, size_t total)>& progress);

// The findings counted by CMake target or folder, worst first.
Table count_by_component(const Report& report);

}  // namespace ldwhy::port
