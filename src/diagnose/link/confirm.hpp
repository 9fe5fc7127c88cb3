#pragma once

#include "diagnose/link/judge_link.hpp"

namespace ldwhy::linking {

// Holds the model's faults and its corrected command against the real linker, whose word is final. Returns
// the DT_NEEDED entries of a link that succeeds. Throws UsageError if the model sees no error and the linker
// cannot be asked.
std::vector<std::string> confirm(const LinkInquiry& inquiry, Correction& correction);

}  // namespace ldwhy::linking
