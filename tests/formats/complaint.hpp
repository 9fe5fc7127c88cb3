#pragma once

#include "support/errors.hpp"

namespace ldwhy::fixtures {

// The message of the FormatError that `read` throws.
template <class Read>
std::string complaint(const Read& read) {
  try {
    read();
  } catch (const FormatError& error) {
    return error.what();
  }
  return "no complaint";
}

}  // namespace ldwhy::fixtures
