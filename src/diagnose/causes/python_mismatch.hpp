#pragma once

#include "findings/finding.hpp"
#include "inventory/inventory.hpp"
#include "python/environment.hpp"

// What stops an import although the loader would take the file.
namespace ldwhy {

Finding wrong_python_tag(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view wanted_suffix);
Finding wrong_init_function(const Inventory& inventory, const std::string& path);

}  // namespace ldwhy
