#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

// Which findings count, for a CI job.
class Policy {
 public:
  // Each of `ignored` is CAUSE or CAUSE:GLOB. Throws UsageError for an unknown cause.
  Policy(const Strings& ignored, Severity fail_on);

  // Drops the ignored findings. A verdict stays what the loader would make it.
  void apply(Report& report) const;
  int exit_status(const Report& report) const;

 private:
  struct Exemption {
    Cause cause;
    std::string glob;
  };
  std::vector<Exemption> exemptions_;
  Severity fail_on_;
};

}  // namespace ldwhy
