#pragma once

#include "commands/repair/repair_plan.hpp"

namespace ldwhy {

// The findings as they are, with a note for each file that would be edited.
Report show_plan(RepairPlan plan, const Inventory& inventory);

// Replaces the files. The findings are those that are left, with a note for each file that was edited. A
// failure to write is among the report's problems.
Report carry_out(RepairPlan plan, const Inventory& inventory);

}  // namespace ldwhy
