#pragma once

#include <string>

namespace ldwhy {

// From now on this thread, and what it starts, can write only in `folder` and to devices. It does nothing on
// a kernel without Landlock.
void confine_writes_to(const std::string& folder);

}  // namespace ldwhy
