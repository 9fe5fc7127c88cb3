#pragma once

#include "inventory/inventory.hpp"
#include "python/environment.hpp"
#include "python/source.hpp"

namespace ldwhy {

struct ImportStep {
  std::string path;
  std::string package;  // The top-level one whose import opens it.
  bool global = false;
  bool is_module = false;  // Imported, and not opened through ctypes.
};

// Throws the UsageError that says that `path` loads only if this step is taken, which is not certain.
[[noreturn]] void refuse_doubtful_step(const FileTree& files, const std::string& path,
                                       const ImportStep& step);

// Follows the import statements of packages, to learn what native code they open and in which order.
class PythonImports {
 public:
  explicit PythonImports(const Inventory& inventory) : inventory_(inventory) {}

  // Those that may be taken on importing the package whose folder holds `path`. Empty if it is in no package.
  const std::vector<ImportStep>& steps_around(const PythonEnvironment& environment,
                                              const std::string& path) const {
    return walk(environment, path, false, "");
  }
  // Whether one of those depends on no unknown condition, other than those on which `path` is loaded.
  bool is_certain(const ImportStep& step, const PythonEnvironment& environment,
                  const std::string& path) const;

  // Whether importing the package at `top` may run this source file, or open this native one.
  bool reaches(const PythonEnvironment& environment, const std::string& top, const std::string& path) const {
    return has(steps_around(environment, top + "/__init__.py"), path, &ImportStep::path);
  }

 private:
  class Walk;

  const std::vector<ImportStep>& walk(const PythonEnvironment& environment, const std::string& path,
                                      bool wants_certainty, const std::string& goal) const;

  const Inventory& inventory_;
  Memo<PythonSource> sources_;
  Memo<std::vector<ImportStep>> steps_;
};

}  // namespace ldwhy
