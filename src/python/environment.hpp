#pragma once

#include "inventory/owners.hpp"
#include "loader/target_system.hpp"
#include "python/condition.hpp"
#include "python/editable.hpp"

namespace ldwhy {

// A Python installation, as its files show it. Nothing is run.
struct PythonEnvironment {
  enum class Kind : uint8_t { Venv, Conda, Installation, Folder };

  Kind kind = Kind::Folder;
  std::string prefix{};
  std::string interpreter{};  // A program; empty if none is there.
  std::string version{};      // "3.11", or "3.13t" without the GIL; empty if nothing says.
  Strings site_folders{};     // The one that packages are installed to comes first.

  bool is_pypy = false;
  bool is_windows = false;
  std::string user_site{};  // Among the site folders, if the interpreter looks there.
  Strings search_path{};    // PYTHONPATH, the site folders, and what their .pth files add.
  Redirects redirects{};

  // Where a top-level module is looked for, in order, apart from the standard library and the working folder.
  Strings module_folders() const;
  // The version, or "pypy3.9".
  std::string release() const { return is_pypy ? "pypy" + version : version; }
};

// The 3.11 of python3.11, libpython3.11.so and pypy3.11, or nothing.
std::string python_version_in(std::string_view file_name);
bool is_site_folder(std::string_view folder);

PythonEnvironment::Kind kind_of_prefix(const FileTree& files, const std::string& prefix);
// From its pyvenv.cfg. Empty if that does not say.
std::string venv_setting(const FileTree& files, const std::string& prefix, std::string_view key);
// A venv that sees no packages but its own.
bool is_isolated(const FileTree& files, const PythonEnvironment& python);

// The environment whose packages or standard library hold this file, or the conda prefix that does.
std::optional<PythonEnvironment> environment_around(const TargetSystem& system, const std::string& path);

// `folder` is a prefix or a folder of packages. The interpreter is empty if it has none.
PythonEnvironment python_of_folder(const TargetSystem& system, const std::string& folder);

// From an interpreter, a shim for one, or a prefix. Throws UsageError if it is none of them.
PythonEnvironment environment_named(const TargetSystem& system, const std::string& path);

// By VIRTUAL_ENV, CONDA_PREFIX and PATH. With a version or a release, the first interpreter of that one.
// Throws UnknownInterpreter if a shim comes first whose choice cannot be told.
std::optional<PythonEnvironment> active_environment(const TargetSystem& system,
                                                    std::string_view version = "");
// For whoever can do without one.
std::optional<PythonEnvironment> active_environment_if_known(const TargetSystem& system,
                                                             std::string_view version = "");
// Whether the user has activated this one, and does not merely have it on PATH.
bool is_activated(const TargetSystem& system, const PythonEnvironment& python);

// The folder of sys.path that this file lies in: site-packages, lib-dynload, or one with a .dist-info.
// Failing those, the folder above its outermost package. Empty if there is none.
std::string import_root_of(const FileTree& files, const std::string& path);

// A folder of packages, or an outermost package.
bool is_top_of_packages(const FileTree& files, const std::string& folder);
// The package that holds `library`, unless it is the user's own. A run path into another package breaks
// wherever that is installed elsewhere, and importing it first does the same job.
std::string other_python_package(const FileTree& files, const std::string& user, const std::string& library);

// torch._C for site-packages/torch/_C.abi3.so. Empty for a file that is no extension module.
std::string module_name_of(const TargetSystem& system, const std::string& path);
// Where `import NAME` finds a top-level module, without the ending of its file. Only a namespace has several.
Strings homes_of_module(const FileTree& files, const PythonEnvironment& environment, std::string_view name);
// The same for a dotted name, in the folders of its parent.
Strings homes_in(const FileTree& files, const PythonEnvironment& python, const Strings& folders,
                 std::string_view name);
// The extension module at such a home, or nothing. One for another interpreter only for want of a better.
std::string extension_at(const FileTree& files, const PythonEnvironment& python, const std::string& home);
// The folder of a package or the file of an extension module, or nothing. Of an editable install that keeps
// them apart, it is the folder with the compiled modules.
std::string path_of_module(const FileTree& files, const PythonEnvironment& environment,
                           std::string_view name);

std::string usual_site_folder(std::string_view prefix, std::string_view version);
// Where `pip install --user` puts packages, if this interpreter looks there.
void add_user_site(const TargetSystem& system, PythonEnvironment& python);
// Sets `search_path` and `redirects` from the site folders, as the site module would.
void read_search_path(const TargetSystem& system, PythonEnvironment& python, bool heeds_variables = true);

// On which this environment would load the file.
PythonPlatform platform_of(const TargetSystem& system, const PythonEnvironment& environment,
                           const std::string& path);

// The endings that the interpreter gives extension modules, in the order in which it tries them.
Strings extension_suffixes(const TargetSystem& system, const PythonEnvironment& environment);

// What the interpreter does with an extension module of this name and make.
enum class ModuleFit : uint8_t { Imports, Overlooks, PrefersTwin, Crashes };
ModuleFit fit_of_module(const TargetSystem& system, const PythonEnvironment& python, const std::string& path);

// Its wheels, in the order of sys.path, and its conda packages. A conda package that was built from a wheel
// is listed as both.
std::vector<Package> installed_packages(const FileTree& files, const PythonEnvironment& environment);

}  // namespace ldwhy
