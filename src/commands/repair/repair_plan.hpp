#pragma once

#include <functional>
#include <map>

#include "diagnose/checker.hpp"
#include "files/disk_marks.hpp"

namespace ldwhy {

struct RepairRequest {
  std::vector<std::string> paths;  // As typed.
  bool clears_executable_stack = false;
  std::function<void(Report&)> drop_ignored{};
};

// One file, edited in memory and checked.
struct RepairedFile {
  FileContent content;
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

}  // namespace ldwhy
