#pragma once

#include "cli/options.hpp"
#include "diagnose/checker.hpp"
#include "diagnose/policy.hpp"
#include "files/disk_tree.hpp"

namespace ldwhy {

// The target machine that the options describe, ready to be asked. Throws UsageError for a bad option.
class Workspace {
 public:
  // It lives until the process ends: unmapping thousands of files one by one would take longer than a scan.
  static const Workspace& open(const Options& options);

  DiskTree disk;
  std::unique_ptr<FileTree> root;
  System system;
  Inventory inventory;
  Checker checker;
  Policy policy;

 private:
  explicit Workspace(const Options& options);
};

}  // namespace ldwhy
