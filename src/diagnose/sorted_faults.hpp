#pragma once

#include "diagnose/causes/causes.hpp"
#include "diagnose/plan.hpp"

namespace ldwhy {

// The faults of a process, with each open symbol filed under what it is a consequence of.
struct SortedFaults {
  std::vector<std::pair<const Fault*, MissingLibrary>> libraries;
  std::vector<std::pair<const Fault*, MissingVersions>> versions;
  std::vector<Unresolved> symbols;
  std::vector<const Fault*> others;
};

// Leaves out what follows from `absences`.
SortedFaults sort_faults(const Inquiry& inquiry, const Absences& absences);

}  // namespace ldwhy
