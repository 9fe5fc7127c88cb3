#pragma once

#include "diagnose/load/load_inquiry.hpp"
#include "diagnose/plan.hpp"

namespace ldwhy {

// The faults of a process, with each open symbol filed under what it is a consequence of.
struct SortedFaults {
  std::vector<std::pair<const Fault*, MissingLibrary>> libraries;
  std::vector<std::pair<const Fault*, MissingVersions>> versions;
  std::vector<Wants> symbols;  // One list for each object, and on Windows for each library that it asks.
  std::vector<const Fault*> others;
};

// Leaves out what follows from `absences`.
SortedFaults sort_faults(const LoadInquiry& inquiry, const Absences& absences);

}  // namespace ldwhy
