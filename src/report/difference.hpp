#pragma once

#include "findings/finding.hpp"
#include "report/screen.hpp"

namespace ldwhy {

// One place in two declarations that have been lined up. Either side may be empty; both are printable.
struct AlignedPiece {
  std::string wanted;
  std::string offered;
  bool differs() const { return wanted != offered; }
};

// Compares whole identifiers, so that `int` against `uint` marks the word and not one letter.
std::vector<AlignedPiece> align(const NearMiss& miss);

// Wanted above offered. Declarations wider than the screen are broken at the same places, into pairs of rows.
void draw_near_miss(Screen& screen, const NearMiss& miss, std::string_view indent);
// The first few, and a count of the rest.
void draw_near_misses(Screen& screen, const Finding& finding, const std::string& indent);

}  // namespace ldwhy
