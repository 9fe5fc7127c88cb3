#pragma once

#include "loader/scenario.hpp"
#include "python/environment.hpp"

// How Python is laid out on Windows. Source: "Using Python on Windows", and CPython's getpath.py and site.py.
namespace ldwhy {

// Absent unless the folder is an installation, a conda prefix or a venv for Windows.
std::optional<PythonEnvironment> windows_python_in(const TargetSystem& system, const std::string& prefix);
PythonEnvironment windows_python_at(const TargetSystem& system, const std::string& interpreter);
// The one that has `folder` for its packages, and the one that holds it among its own files.
std::optional<PythonEnvironment> windows_python_of_site(const TargetSystem& system,
                                                        const std::string& folder);
std::optional<PythonEnvironment> windows_python_above(const TargetSystem& system, const std::string& folder);
// By VIRTUAL_ENV and CONDA_PREFIX, and on Windows by PATH. With a version, the first of that one.
std::optional<PythonEnvironment> active_windows_python(const TargetSystem& system, std::string_view version);
// For packages that have no interpreter: takes the platform and the release from their wheels' tags.
void recognise_windows_wheels(const FileTree& files, PythonEnvironment& python);

// The process that an environment's interpreter starts.
struct WindowsPython {
  // In a venv, python.exe is a launcher of the one in `home`. Empty if that is not there.
  std::string program{};
  std::string home{};
  std::string machine{};
  Strings dll_folders{};       // Those that it adds as it starts.
  Strings standard_folders{};  // None if the standard library is not there, or is zipped.
  DllSearch search_for_modules = DllSearch::BesideFile;
};
WindowsPython windows_python_of(const TargetSystem& system, const PythonEnvironment& python);

// Those that activating the environment puts on PATH.
Strings activated_folders(const TargetSystem& system, const PythonEnvironment& python);
// What a path that a file holds means in `folder`. It may be empty if there is no such file.
std::string seen_on_windows(const TargetSystem& system, const std::string& folder, std::string_view path);
// The 3.11 of python311.dll, or nothing.
std::string python_version_of_dll(std::string_view name);
// Whether every installer of CPython brings this DLL.
bool comes_with_python(std::string_view name);
// As the shell of the target machine takes it.
std::string path_for_windows_shell(const TargetSystem& system, const std::string& path);

}  // namespace ldwhy
