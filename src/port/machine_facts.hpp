#pragma once

#include "port/machine.hpp"
#include "port/syntax/unit.hpp"

// Headers and flags in which a configure step wrote down what it saw of the build machine.
namespace ldwhy::port {

// One macro whose value is the build machine's.
struct MachineFact {
  Cause cause;
  std::string name;
  std::string value;      // "undefined" if the fact is that it is not defined.
  std::string corrected;  // Likewise.
  std::string path{};     // Empty for a -D flag.
  int line = 0;
};

std::vector<MachineFact> find_machine_facts(const Unit& unit, const Machine& machine, const Strings& flags);

// Whether `unit` reads the fact's header, and mentions its macro.
bool is_used_in(const MachineFact& fact, const Unit& unit);

// `content` with the target's value on the fact's line.
std::string corrected_header(std::string_view content, const MachineFact& fact);
Strings corrected_flags(const MachineFact& fact);

Finding describe(const MachineFact& fact, const Machine& machine);

}  // namespace ldwhy::port
