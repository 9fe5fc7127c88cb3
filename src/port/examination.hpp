#pragma once

#include "findings/finding.hpp"

namespace ldwhy::port {

// What one source file gave.
struct Examination {
  Findings findings{};
  std::string problem{};  // Why the file, or part of it, could not be examined.
};

// For the way from a worker to the process that forked it.
std::string packed(const Examination& examination);
Examination unpacked(std::string_view bytes);

}  // namespace ldwhy::port
