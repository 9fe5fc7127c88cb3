#pragma once

#include "commands/link_run/launch.hpp"

namespace ldwhy::linking {

// The command of a driver or linker that the launch comes down to, with its inputs in place: nvcc makes its
// temporary ones again, in `scratch`. Throws UsageError if there is none to be had.
Strings inner_link(const FileTree& files, const Launch& launch, const std::string& scratch);

}  // namespace ldwhy::linking
