#pragma once

#include "diagnose/plan.hpp"
#include "inventory/inventory.hpp"
#include "loader/process.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// A file that is named gets a full diagnosis. One that a scan finds gets the evidence that is cheap.
enum class Depth : uint8_t { Scan, Full };

struct DiagnosisSettings {
  Depth depth = Depth::Full;
  bool audit = false;
};

// One finding for each root cause of the faults of `process`, which came from `plan`. Errors come first.
std::vector<Finding> diagnose(const Process& process, const Plan& plan, const Inventory& inventory,
                              const DiagnosisSettings& settings);

}  // namespace ldwhy
