#pragma once

#include "diagnose/causes/causes.hpp"

namespace ldwhy {

// The faults of a process, with each open symbol filed under what it is a consequence of.
struct SortedFaults {
  std::vector<std::pair<const Fault*, MissingLibrary>> libraries;
  std::vector<std::pair<const Fault*, MissingVersions>> versions;
  std::vector<Unresolved> symbols;
  std::vector<const Fault*> others;
};

SortedFaults sort_faults(const Inquiry& inquiry);

}  // namespace ldwhy
