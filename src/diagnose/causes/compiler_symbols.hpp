#pragma once

#include "diagnose/causes/causes.hpp"

namespace ldwhy {

// For names that a compiler writes, and no programmer: the option that asked for them must be on the link
// too.
Explanation compiler_runtime_left_off(const Inquiry& inquiry, const Unresolved& open);

}  // namespace ldwhy
