#pragma once

#include "inventory/python_condition.hpp"

// The statements of a Python file that can run on a platform.
namespace ldwhy {

struct PythonStatement {
  std::string code;                       // Without comments, and with one `"` in place of each string.
  std::vector<std::string_view> strings;  // Into the source.
  bool is_in_function = false;
  bool is_conditional = false;  // Whether it runs depends on something that is not known.
  bool calls_own_function = false;
};

// Leaves out the branches that are not taken, and the functions that only those call. Those that
// nothing in the file calls are kept only if it `serves_others`.
std::vector<PythonStatement> live_statements(std::string_view source, const PythonPlatform& platform,
                                             bool serves_others);

}  // namespace ldwhy
