#pragma once

#include "findings/fact.hpp"

namespace ldwhy {

// Empty for no fact.
std::string words(const Fact& fact);
Strings words(const Facts& facts);
// Completes "the file …".
std::string_view words(Rejection rejection);
// "advice: command".
std::string one_line(const Remedy& remedy);
// "package libudev1 252.39", "conda package libtorch 2.3.1".
std::string describe(const Package& package);

}  // namespace ldwhy
