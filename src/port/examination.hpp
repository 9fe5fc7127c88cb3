#pragma once

#include "findings/finding.hpp"
#include "port/ledger.hpp"

namespace ldwhy::port {

// A finding that the other files of the build may yet refute.
struct Claim {
  Finding finding;
  std::vector<Proviso> provisos{};
  bool is_suspected = false;  // Only --audit reports it.
};

// What one source file gave.
struct Examination {
  Findings findings{};
  std::string problem{};  // Why the file, or part of it, could not be examined.
  std::vector<Claim> claims{};
  Testimony testimony{};
};

// For the way from a worker to the process that forked it.
std::string packed(const Examination& examination);
Examination unpacked(std::string_view bytes);

}  // namespace ldwhy::port
