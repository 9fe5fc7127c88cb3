#pragma once

#include "findings/finding.hpp"

namespace ldwhy::port {

// What one source file gave.
struct Examination {
  std::vector<Finding> findings{};
  std::string problem{};  // Why the file, or part of it, could not be examined.
};

// For the way from one process to another.
std::string packed(const Examination& examination);
Examination unpacked(std::string_view bytes);

}  // namespace ldwhy::port
