#pragma once

#include "inventory/inventory.hpp"
#include "python/environment.hpp"
#include "python/source.hpp"
#include "python/windows/import_trace.hpp"

namespace ldwhy {

struct ImportStep {
  std::string path;
  std::string package;  // The top-level one whose import opens it.
  bool global = false;
  bool is_module = false;  // Imported, and not opened through ctypes.
};

// A way to a file other than the import of the package around it.
struct ImportRoute {
  std::string source{};     // The Python file that runs first.
  bool loads_file = false;  // Then it runs only up to the statement that does so.
  bool by_any_name = false;
  bool is_lazy = false;           // The statement is in a function, which that file leaves to others to call.
  bool stays_in_package = false;  // What it imports of other packages is not followed.
  bool operator==(const ImportRoute&) const = default;
};

// Throws the UsageError that says that `path` loads only if this step is taken, which is not certain.
[[noreturn]] void refuse_doubtful_step(const FileTree& files, const std::string& path,
                                       const ImportStep& step);

// Follows the import statements of packages, to learn what native code they open and in which order.
class PythonImports {
  class Walk;

 public:
  explicit PythonImports(const Inventory& inventory) : on_windows(inventory.system), inventory_(inventory) {}

  ImportTracer on_windows;

  // Those that may be taken on importing the package whose folder holds `path`. Empty if it is in no package.
  const std::vector<ImportStep>& steps_around(const PythonEnvironment& environment, const std::string& path,
                                              const ImportRoute& route = {}) const {
    return walk(environment, path, route, false, "").steps;
  }
  // Whether one of those depends on no unknown condition, other than those on which `path` is loaded.
  bool is_certain(const ImportStep& step, const PythonEnvironment& environment, const std::string& path,
                  const ImportRoute& route = {}) const;
  // The source files of its package that load the file, at whatever time.
  std::vector<ImportRoute> routes_to(const PythonEnvironment& environment, const std::string& path) const;

  // The source files of the package around it. With `opens_libraries`, only those that may open one.
  const Strings& sources_around(const std::string& path, bool opens_libraries = false) const;
  // Not so a source that only names the native file, as for ctypes, or calls a variable after it.
  bool may_import(const PythonEnvironment& environment, const std::string& source,
                  const std::string& path) const;

  // Whether importing the package at `top` may run this source file, or open this native one.
  bool reaches(const PythonEnvironment& environment, const std::string& top, const std::string& path) const;

  // Follows the imports of one package after another, each source file once, and so keeps no order. All must
  // have the same import root.
  class Survey {
   public:
    Survey(const PythonImports& imports, const PythonEnvironment& environment, const std::string& path);
    ~Survey();

    // The steps of the package around it that no earlier one had.
    std::vector<ImportStep> add(const std::string& path);
    // Whether any may be taken with RTLD_GLOBAL.
    bool has_global_steps() const;

   private:
    std::unique_ptr<Walk> walk_;
  };

 private:
  struct Walked {
    std::vector<ImportStep> steps;
    std::unordered_set<std::string> files;  // Those of the steps, and the source files that run.
  };

  const Walked& walk(const PythonEnvironment& environment, const std::string& path, const ImportRoute& route,
                     bool wants_certainty, const std::string& goal) const;
  LoadGoal goal_for(const std::string& path, bool by_any_name) const;

  const Inventory& inventory_;
  Memo<PythonSource> sources_;
  Memo<PythonWords> imported_words_;
  Memo<Strings> homes_;
  Memo<Strings> source_files_;
  Memo<Walked> steps_;
};

}  // namespace ldwhy
