#pragma once

#include "diagnose/link/link_inquiry.hpp"

namespace ldwhy::linking {

// The faults of this link as it stands.
Findings diagnose_link(const LinkInquiry& inquiry);

struct Correction {
  Findings faults;                     // Of the command as it was given.
  Findings followers;                  // Those that came to light as it was corrected.
  std::optional<LinkCommand> command;  // Absent if nothing could be changed.
  bool is_complete = false;            // No error is left in it.
};

// Applies one cure after another, and models the link again after each, until nothing is left to cure.
// `concerns` picks the faults that matter.
Correction correct_link(const LinkTools& tools, const LinkSettings& settings, const LinkTrace& trace,
                        bool (*concerns)(const Finding& finding));

// Throws UsageError if the command cannot be modelled, or names a file that is absent.
Target judge_link(const LinkTools& tools, const LinkSettings& settings, const LinkCommand& command);

// With `name`, only the links of that target. Throws UsageError if there is nothing to judge.
Report judge_build_tree(const LinkTools& tools, LinkSettings settings, const std::string& top,
                        const std::string& name);

// Holds the model's faults and its corrected command against the real linker, whose word is final. Returns
// the DT_NEEDED entries of a link that succeeds. Throws UsageError if the model sees no error and the linker
// cannot be asked.
Strings confirm(const LinkInquiry& inquiry, Correction& correction);

}  // namespace ldwhy::linking
