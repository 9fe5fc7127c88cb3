#pragma once

#include <stdexcept>

namespace ldwhy {

// Why a file is left as it is. The message completes "ldwhy fix declines: …".
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ldwhy
