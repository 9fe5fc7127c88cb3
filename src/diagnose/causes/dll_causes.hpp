#pragma once

#include "diagnose/scene.hpp"
#include "knowledge/windows_libraries.hpp"

// The causes whose evidence and cures are other ones on Windows. precedence.cpp asks them.
namespace ldwhy {

// All the symbols are asked of one library, in a process.
Explanation version_skew_of_dll(const Scene& scene, const Wants& wants);

// Whether only an installer can supply it, so that no copy or variant nearby is a cure.
bool must_be_installed(const Scene& scene, const MissingLibrary& missing);
Finding dll_not_installed(const Scene& scene, const MissingLibrary& missing);
Finding refused_dll(const Scene& scene, const Attempt& file);

// Empty if winget does not have it.
std::string winget_command(const DllSource& source);

}  // namespace ldwhy
