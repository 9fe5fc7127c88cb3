#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "python/statements.hpp"

namespace ldwhy {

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
  std::vector<std::string> libraries;
  // Those among them that it hands to ctypes without a mode.
  std::vector<std::string> opened_locally;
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
