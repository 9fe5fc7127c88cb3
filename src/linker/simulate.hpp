#pragma once

#include "linker/trace.hpp"

namespace ldwhy::linking {

// What all the links of one run share.
struct LinkEnvironment {
  const InputFiles& cache;
  const Toolchain& toolchain;
  Strings loader_folders;  // LD_LIBRARY_PATH and ld.so.conf, where GNU ld finds dependencies.
};

// What the command would do if -z defs were added. The first mention of the archive `embedded`, if one is
// given, counts as whole. Throws UsageError if the command cannot be modelled.
std::unique_ptr<LinkTrace> simulate_link(const LinkEnvironment& environment, const LinkCommand& command,
                                         const std::string& embedded = "");

}  // namespace ldwhy::linking
