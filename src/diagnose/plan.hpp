#pragma once

#include <map>
#include <set>

#include "findings/finding.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

struct PluginHost;

// What is not there, and is taken to be supplied where the file is really used.
struct Absences {
  bool interpreter = false;
  std::map<std::string, Fact, std::less<>> libraries{};  // Each name, with the note that says so.
  // They are what a framework needs for itself, and so little reason for its plugin to lack a symbol.
  bool are_needs_of_host = false;

  std::set<std::string, std::less<>> symbols{};  // Of a plugin's host.

  bool any() const { return interpreter || !libraries.empty() || !symbols.empty(); }
  bool supplies(std::string_view symbol) const;
};

// The process that a file is judged in, and what was assumed in order to choose it.
struct Plan {
  Scenario scenario;
  Facts assumptions{};
  Absences absences{};
  Findings findings{};               // What stops the file besides the loader.
  const PluginHost* host = nullptr;  // Whose plugin it is, by a convention.
};

// The path of the file under judgement.
inline std::string subject_of(const Scenario& scenario) {
  return scenario.judges_program || scenario.openings.empty() ? scenario.program
                                                              : scenario.openings.back().name;
}

}  // namespace ldwhy
