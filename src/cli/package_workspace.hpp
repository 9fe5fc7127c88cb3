#pragma once

#include "cli/site.hpp"
#include "cli/workspace.hpp"

namespace ldwhy {

// The package that `typed` is or lies in, unless that is the --root, whose files are named like any others.
std::optional<PackagePath> package_named(const Options& options, const std::string& typed);

// The workspace in which `typed` names one file, which may be a member of a package. Throws UsageError.
const Workspace& workspace_holding(const Options& options, const std::string& typed);

}  // namespace ldwhy
