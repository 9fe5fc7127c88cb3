#pragma once

#include "cli/options.hpp"
#include "commands/packages/open_package.hpp"

namespace ldwhy {

// For an archive that a scan has met. Nothing if it holds only source code or data, as most do. Throws
// UsageError if it holds native code that ldwhy cannot get at, or cannot be read.
std::optional<PackagePath> package_with_code(const Options& options, const std::string& typed);

}  // namespace ldwhy
