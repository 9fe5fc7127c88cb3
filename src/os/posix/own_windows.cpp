#include "os/own_windows.hpp"

namespace ldwhy {

std::string own_windows_folder() { return ""; }
std::vector<std::string> own_known_dlls() { return {}; }

}  // namespace ldwhy
