#pragma once

#include "diagnose/elf/trial/linkage.hpp"

namespace ldwhy {

// The bytes of `original` after these edits, made in memory and not yet checked. Throws Refusal.
FileContent edited_copy(const Image& original, const std::vector<Edit>& edits);

}  // namespace ldwhy
