#pragma once

#include "diagnose/elf/trial/linkage.hpp"

namespace ldwhy {

// Throws Refusal unless `copy` has sound segments and is `original` in all but these edits.
void vet_copy(const Image& original, const Image& copy, const std::vector<Edit>& edits);

}  // namespace ldwhy
