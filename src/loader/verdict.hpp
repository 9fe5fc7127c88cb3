#pragma once

#include <cstdint>

namespace ldwhy {

// From best to worst.
enum class Verdict : uint8_t { Loads, FailsOnCall, Fails };

}  // namespace ldwhy
