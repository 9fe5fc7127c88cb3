#pragma once

#include <functional>
#include <set>

#include "python/condition.hpp"

// Reading a Python file: the statements that can run on a platform, and what they load.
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

// What running a Python file loads on a platform, as far as a glance at its text shows.
struct PythonSource {
  struct Import {
    size_t level = 0;     // The number of leading dots.
    std::string module;   // For `from a import b` there are two: a, and a.b, which may be no module.
    bool global = false;  // It follows sys.setdlopenflags(RTLD_GLOBAL).
  };

  // In order, without those inside functions.
  std::vector<Import> imports;
  // The link names of the libraries that its strings name.
  Strings libraries;
  // Those among them that it hands to ctypes without a mode.
  Strings opened_locally;
  bool opens_libraries = false;
  bool opens_globally = false;
  bool opens_computed_name = false;
  size_t imports_before_opening = 0;
  PythonNames names;
  PythonWords called;  // Only where certainty is wanted.
};

PythonSource read_python_source(std::string_view text, const PythonPlatform& platform,
                                const PythonContext& context = {});

}  // namespace ldwhy
