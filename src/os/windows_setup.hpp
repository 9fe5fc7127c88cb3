#pragma once

#include <string>
#include <vector>

// Only in ldwhy.exe: what the Windows that it runs on says of itself.
namespace ldwhy {

struct WindowsSetup {
  std::string product{};  // Windows 11 Pro
  std::string update{};   // 23H2
  std::string wine{};     // Its release, if this is wine.
  std::string processor{};
  bool allows_long_paths = false;
  std::vector<std::string> cpu_flags{};
  std::vector<std::string> redistributables{};  // Of Visual C++, as their installers have registered them.
};

WindowsSetup own_windows_setup();

}  // namespace ldwhy
