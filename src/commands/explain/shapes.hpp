#pragma once

#include <span>

#include "commands/explain/pasted_error.hpp"

namespace ldwhy {

// The form of one message: a fixed phrase, and what stands on each side of it. Case, spaces, line breaks and
// quotes do not count. What lies beyond a `?`, seen from the phrase, may be absent. The fields are:
//   %p %o %l  the path of the program, the object or the library
//   %O        the object's path, up to a closing bracket
//   %s %v %w  a symbol, a version, or any word as the detail
//   %q %Q     quoted text, as the symbol or the detail
//   %R %r     the rest of the line, as the symbol or the detail
//   %e        the text of an errno, as the detail
//   %_        a few words up to a colon, which are dropped
struct Shape {
  Complaint complaint;
  std::string_view before;
  std::string_view phrases;  // In each language, divided by `|`.
  std::string_view after{};
};

// Of two that match the same text, the earlier wins.
std::span<const Shape> known_shapes();

}  // namespace ldwhy
