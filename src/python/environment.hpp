#pragma once

#include "inventory/owners.hpp"
#include "loader/target_system.hpp"
#include "python/condition.hpp"

namespace ldwhy {

// A Python installation, as its files show it. Nothing is run.
struct PythonEnvironment {
  enum class Kind : uint8_t { Venv, Conda, Installation, Folder };

  Kind kind = Kind::Folder;
  std::string prefix{};
  std::string interpreter{};  // An ELF program; empty if none is there.
  std::string version{};      // "3.11", or "3.13t" without the GIL; empty if nothing says.
  Strings site_folders{};     // The one that packages are installed to comes first.

  // Where a top-level module is looked for, in order, apart from the standard library and the working folder.
  Strings module_folders() const { return site_folders; }
};

// The 3.11 of python3.11 and libpython3.11.so, or nothing.
std::string python_version_in(std::string_view file_name);

// The environment whose packages or standard library hold this file, or the conda prefix that does.
std::optional<PythonEnvironment> environment_around(const TargetSystem& system, const std::string& path);

// `folder` is a prefix or a folder of packages. The interpreter is empty if it has none.
PythonEnvironment python_of_folder(const TargetSystem& system, const std::string& folder);

// From an interpreter or a prefix. Throws UsageError if it is neither.
PythonEnvironment environment_named(const TargetSystem& system, const std::string& path);

// By VIRTUAL_ENV, CONDA_PREFIX and PATH. With a version, the first interpreter of that version.
std::optional<PythonEnvironment> active_environment(const TargetSystem& system,
                                                    std::string_view version = "");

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
// The folder of a package or the file of an extension module, or nothing.
std::string path_of_module(const FileTree& files, const PythonEnvironment& environment,
                           std::string_view name);

std::string usual_site_folder(std::string_view prefix, std::string_view version);
// Where `pip install --user` puts packages, if this interpreter looks there.
void add_user_site(const TargetSystem& system, PythonEnvironment& python);

// On which this environment would load the file.
PythonPlatform platform_of(const TargetSystem& system, const PythonEnvironment& environment,
                           const std::string& path);

// The endings that the interpreter gives extension modules, in the order in which it tries them.
Strings extension_suffixes(const TargetSystem& system, const PythonEnvironment& environment);

// Its wheels and conda packages. A conda package that was built from a wheel is listed as both.
std::vector<Package> installed_packages(const FileTree& files, const PythonEnvironment& environment);

}  // namespace ldwhy
