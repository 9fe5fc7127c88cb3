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

  // One that may hand a library to a function of the package, as in `_load_lib("libcore")`.
  struct Call {
    std::string function;
    Strings patterns;  // Its strings, with `*` for what is filled in.
    size_t imports_before = 0;
  };

  // In order, without those inside functions.
  std::vector<Import> imports;
  std::vector<Call> calls;
  // Its functions that open a library, and whether they do so with RTLD_GLOBAL.
  std::map<std::string, bool> loaders;
  // The link names of the libraries that its strings name.
  Strings libraries;
  // Those among them that it hands to ctypes without a mode.
  Strings opened_locally;
  bool opens_libraries = false;
  bool opens_globally = false;
  bool opens_computed_name = false;
  size_t imports_before_opening = 0;
  bool ends_in_function = false;  // Of a way to a file: the load is in one that the file does not call.
  PythonNames names;
  PythonWords called;  // Only where certainty is wanted.
};

PythonSource read_python_source(std::string_view text, const PythonPlatform& platform,
                                const PythonContext& context = {});

// A native file, as Python source refers to it.
struct LoadGoal {
  std::string_view path;
  bool is_extension = false;
  bool by_any_name = false;  // Whatever opens a computed name counts as loading it.
};

// A cheap test that rules out most files.
bool may_load(std::string_view text, const LoadGoal& goal);
// Only what runs before the statement that loads the goal, within its function too. Absent if none does.
std::optional<PythonSource> read_way_to(const LoadGoal& goal, std::string_view text,
                                        const PythonPlatform& platform, const PythonContext& context);
// Whether a pattern of a call names this file, with or without its `lib` and its ending.
bool is_named_by(std::string_view pattern, std::string_view path);

}  // namespace ldwhy
