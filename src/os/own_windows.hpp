#pragma once

#include <string>
#include <vector>

// The Windows that ldwhy.exe runs on.
namespace ldwhy {

#ifdef _WIN32
constexpr bool kRunsOnWindows = true;
#else
constexpr bool kRunsOnWindows = false;
#endif

// Such as /C:/Windows. Empty on Linux.
std::string own_windows_folder();
// The registry's KnownDLLs, in lower case. Empty on Linux.
std::vector<std::string> own_known_dlls();

}  // namespace ldwhy
