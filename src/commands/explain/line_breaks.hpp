#pragma once

#include "commands/explain/pasted_error.hpp"

namespace ldwhy {

// What else the names of the message at [start, end) of a plain_text may be, since a line break can stand
// for nothing, for a space, or for the end of the name.
std::vector<OtherReading> other_readings(const PastedError& error, std::string_view text, size_t start,
                                         size_t end);

}  // namespace ldwhy
