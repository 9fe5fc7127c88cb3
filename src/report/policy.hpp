#pragma once

#include "report/baseline.hpp"

namespace ldwhy {

// Which findings count, for a CI job.
class Policy {
 public:
  // Each of `ignored` is CAUSE, CAUSE:GLOB or package:GLOB. With `takes_packages` it may also be the name of
  // a package. Throws UsageError for any other.
  Policy(const Strings& ignored, Severity fail_on, bool takes_packages = false, Baseline baseline = {});

  // Drops the ignored findings, and marks those of the baseline. A verdict stays what the loader would make
  // it. Throws UsageError for a bare name that is no package of the report, since it may be a misspelt cause.
  void apply(Report& report) const;
  int exit_status(const Report& report) const;

 private:
  struct Exemption {
    std::optional<Cause> cause;  // Without one, the glob is for packages alone.
    std::string glob;
  };
  std::vector<Exemption> exemptions_;
  Strings bare_names_;
  Severity fail_on_;
  Baseline baseline_;
};

}  // namespace ldwhy
