#pragma once

#include "diagnose/elf/trial/alteration.hpp"

namespace ldwhy {

// Thrown where a file is to be left as it is.
struct Refusal {
  Fact objection;
};

// The bytes of `original` after these edits, made in memory and vetted. Throws Refusal.
FileContent edited_copy(const Image& original, const std::vector<Edit>& edits);
// Throws FormatError unless `copy` has sound segments and is `original` in all but these edits.
void vet_copy(const Image& original, const Image& copy, const std::vector<Edit>& edits);

}  // namespace ldwhy
