#pragma once

#include "port/syntax/unit.hpp"

namespace ldwhy::port {

// A macro that means one thing on the build machine and another on the target.
struct MacroDifference {
  std::string name;
  std::string origin;  // The macro whose own definition differs; `name` is it, or expands to it.
  std::string here;    // The two values of `origin`.
  std::string there;
};

// Those in the statements at `places` of `target`, and in the #if lines around them.
std::vector<MacroDifference> macros_that_differ(const std::vector<Place>& places, const Unit& target,
                                                const Unit& host);
// Those of the #if lines that keep `name` from being declared on the target.
std::vector<MacroDifference> macros_that_hide(std::string_view name, const Unit& target, const Unit& host);

}  // namespace ldwhy::port
