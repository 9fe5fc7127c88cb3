#pragma once

#include "cli/options.hpp"
#include "diagnose/checker.hpp"
#include "findings/policy.hpp"

namespace ldwhy {

class TargetFiles;

// The target machine that the options describe, ready to be asked. Throws UsageError for a bad option.
class CheckSetup {
 public:
  // It lives until the process ends: unmapping thousands of files one by one would take longer than a scan.
  static const CheckSetup& open(const Options& options);
  CheckSetup(const Options& options, const TargetFiles& target);

  TargetSystem system;
  Inventory inventory;
  Checker checker;
  Policy policy;
};

// A bare name that is not a file here is looked up as a shell would.
std::string find_program(const std::string& typed, const TargetSystem& system);
Policy policy_of(const Options& options);

}  // namespace ldwhy
