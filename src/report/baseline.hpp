#pragma once

#include <map>
#include <set>

#include "findings/finding.hpp"

namespace ldwhy {

// The findings of an earlier report.
class Baseline {
 public:
  Baseline() = default;
  // Throws UsageError unless `json` is a report. `name` is that of its file.
  Baseline(std::string_view json, const std::string& name);

  // A finding that has become graver, or has more symbols, is a new one.
  bool knows(const Target& target, const Finding& finding) const;

 private:
  struct Known {
    bool is_error = false;
    std::set<std::string> symbols;
  };
  std::map<Strings, Known> known_;
};

}  // namespace ldwhy
