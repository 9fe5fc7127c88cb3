#pragma once

#include "diagnose/elf/trial/alteration.hpp"

namespace ldwhy {

struct Way {
  std::string action;  // "To take /opt/lib out of LD_LIBRARY_PATH", for saying why it is not advised.
  Alteration change;
  // What is printed if it proves safe. The commands that make the change's edits are added afterwards: to
  // the last of these if the change has symlinks too, and otherwise as a fix of their own.
  std::vector<Fix> fixes{};
  std::string foreign_folder{};  // See Witness.
};

// Ways to one cure, best first, of which the first that proves safe is advised.
struct Proposal {
  std::vector<Way> ways;
  std::vector<Fix> otherwise{};
};

// Adds it as the finding's next fix.
inline void propose(Finding& finding, Proposal proposal) {
  finding.fixes.push_back({.advice = "", .untried = std::make_shared<const Proposal>(std::move(proposal))});
}

}  // namespace ldwhy
