#pragma once

#include <cstdint>

namespace ldwhy {

// From best to worst. Only a source file that was parsed in part is NotExamined.
enum class Verdict : uint8_t { Loads, FailsOnCall, Fails, NotExamined };

}  // namespace ldwhy
