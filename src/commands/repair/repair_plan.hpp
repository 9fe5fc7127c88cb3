#pragma once

#include "diagnose/checker.hpp"

namespace ldwhy {

struct RepairRequest {
  Strings paths;  // As typed.
  bool clears_executable_stack = false;
  std::function<void(Report&)> drop_ignored{};
};

// One file, edited in memory and checked.
struct RepairedFile {
  FileContent content{};
  std::vector<Edit> edits{};
  Cause cause = Cause::Unexplained;  // Of the first finding that it cures.
  FileTime modified{};               // Of the original.
  std::string target{};              // The path of that finding's target.
};

struct RepairPlan {
  std::map<std::string, RepairedFile> files;  // By real path in the system's tree.
  // Each finding that stays says why, in both.
  Report before;
  Report after;
};

// Changes nothing on disk. Only edits that are shown to cure a finding, and to make nothing worse, are kept.
RepairPlan plan_repair(const RepairRequest& request, const Checker& checker);

// With `writes`, it replaces the files, and the findings are those that are left; a failure to write is among
// the report's problems. Otherwise they are as they were. Each edited file has a note.
Report carry_out(RepairPlan plan, const Inventory& inventory, bool writes);

}  // namespace ldwhy
