#pragma once

#include "diagnose/load/load_inquiry.hpp"
#include "loader/scenario.hpp"

// Two of a kind in one process, which the loader accepts and the code does not.
namespace ldwhy {

// Some mixtures are harmless as often as not. They are reported only of a process that has crashed.
void find_second_hosts(const LoadInquiry& inquiry, bool has_crashed, Findings& findings);
void find_mixed_qt(const LoadInquiry& inquiry, const Scenario& scenario, bool has_crashed,
                   Findings& findings);

}  // namespace ldwhy
