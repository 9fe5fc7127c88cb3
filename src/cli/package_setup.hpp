#pragma once

#include "cli/check_setup.hpp"
#include "cli/target_files.hpp"

namespace ldwhy {

// The package that `typed` is or lies in, unless that is the --root, whose files are named like any others.
std::optional<PackagePath> package_named(const Options& options, const std::string& typed);

// The setup in which `typed` names one file, which may be a member of a package. Throws UsageError.
const CheckSetup& setup_holding(const Options& options, const std::string& typed);

}  // namespace ldwhy
