#pragma once

#include <functional>
#include <set>

#include "python/condition.hpp"

// The statements of a Python file that can run on a platform.
namespace ldwhy {

struct PythonStatement {
  std::string code;                       // Without comments, and with one `"` in place of each string.
  std::vector<std::string_view> strings;  // Into the source.
  bool is_in_function = false;
  bool is_conditional = false;  // Whether it runs depends on something that is not known.
  bool calls_own_function = false;
};

using PythonWords = std::set<std::string, std::less<>>;

// What is known of a file from outside it.
struct PythonContext {
  PythonNames names{};
  // Whether the functions that nothing in the file calls count; failing that, those in `called` do.
  bool serves_others = true;
  const PythonWords* called = nullptr;
  // Leaves out what merely may run. A block that alone mentions `goal`, a module or library, is taken to run.
  bool wants_certainty = false;
  std::string goal{};
  std::function<bool(std::string_view module)> can_import{};
};

struct LivePython {
  std::vector<PythonStatement> statements;
  PythonNames names;  // With the values that they have at its end.
};

// Leaves out the branches that are not taken, and the functions that only those call.
LivePython live_statements(std::string_view source, const PythonPlatform& platform,
                           const PythonContext& context);

}  // namespace ldwhy
