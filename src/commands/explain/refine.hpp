#pragma once

#include "commands/explain/log_cursor.hpp"
#include "commands/explain/pasted_error.hpp"

namespace ldwhy {

// Completes an error whose shape matched from what stands before it, or returns false for a mere look-alike.
// `before` is at the start of the match, and `line` is its line up to the shape's phrase.
bool refine(PastedError& error, LogCursor before, std::string_view line);

// By its name alone: a shared library, a Node addon, or any path.
bool may_be_library(std::string_view path);

}  // namespace ldwhy
