#pragma once

#include "diagnose/elf/trial/alteration.hpp"
#include "diagnose/load/load_inquiry.hpp"

// Advice that is yet to be tried, and the commands that are printed for it.
namespace ldwhy {

struct Way {
  Fact action;  // For saying why it is not advised.
  Alteration change;
  // What is printed if it proves safe. The commands that make the change's edits are added afterwards: to
  // the last of these if the change has symlinks too, and otherwise as a fix of their own.
  Remedies remedies{};
  std::string foreign_folder{};  // See Witness.
};

// Ways to one cure, best first, of which the first that proves safe is advised.
struct Proposal {
  std::vector<Way> ways;
  Remedies otherwise{};
};

// Adds it as the finding's next fix.
inline void propose(Finding& finding, Proposal proposal) {
  finding.remedies.push_back({.untried = std::make_shared<const Proposal>(std::move(proposal))});
}

// The commands that make these edits of one file. A run path can only be set as a whole, so it is the one
// that results from `all_edits`: the commands of several findings then do not undo each other.
std::string patchelf_commands(const LoadInquiry& inquiry, const std::vector<Edit>& edits,
                              const std::vector<Edit>& all_edits);

// Adds one run of patchelf that changes no dependency as the next fix, or says why the file cannot take it.
void offer_patchelf(const LoadInquiry& inquiry, Finding& finding, const std::string& path,
                    std::string_view option, std::string_view value);

}  // namespace ldwhy
