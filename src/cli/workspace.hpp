#pragma once

#include "cli/options.hpp"
#include "diagnose/checker.hpp"
#include "diagnose/policy.hpp"

namespace ldwhy {

class Site;

// The target machine that the options describe, ready to be asked. Throws UsageError for a bad option.
class Workspace {
 public:
  // It lives until the process ends: unmapping thousands of files one by one would take longer than a scan.
  static const Workspace& open(const Options& options);
  Workspace(const Options& options, const Site& site);

  System system;
  Inventory inventory;
  Checker checker;
  Policy policy;
};

// A bare name that is not a file here is looked up as a shell would.
std::string find_program(const std::string& typed, const System& system);
Policy policy_of(const Options& options);

}  // namespace ldwhy
