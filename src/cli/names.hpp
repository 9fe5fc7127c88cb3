#pragma once

#include "cli/options.hpp"
#include "python/environment.hpp"

// Arguments that are no paths.
namespace ldwhy {

// Whether it is to be taken for a module or a distribution.
bool is_package_name(const Options& options, const std::string& typed);
// That of --python, or else the active one. Throws UsageError if there is none.
PythonEnvironment python_for_names(const Options& options, const Strings& names);

}  // namespace ldwhy
