#include "loader/simulate.hpp"

#include "loader/elf/steps.hpp"
#include "loader/windows/windows_process.hpp"

namespace ldwhy {

std::unique_ptr<Process> simulate(const TargetSystem& system, const Scenario& scenario) {
  return (is_scenario_of_windows(system, scenario) ? simulate_windows : simulate_elf)(system, scenario);
}

}  // namespace ldwhy
