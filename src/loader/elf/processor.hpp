#pragma once

#include "loader/elf/profile.hpp"

namespace ldwhy {

// The target's processor, as its loader perceives it.
struct Processor {
  int x86_level = 0;  // 1 for the baseline, 2 for x86-64-v2, and so on.
  std::string platform;
  Strings hwcaps_folders;  // Best first.
  // The subfolders that are tried within each folder of a search path, in order, before the folder itself.
  Strings capability_folders;
};

std::string x86_level_name(int level);

// Without a `cpu_level` of this architecture, it is this machine's x86 processor, or the newest of any other.
Processor describe_processor(const Architecture& architecture, const LoaderProfile& profile,
                             std::string_view cpu_level);

}  // namespace ldwhy
