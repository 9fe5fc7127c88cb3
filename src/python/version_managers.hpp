#pragma once

#include "loader/target_system.hpp"

// Which Python each version manager selects in the working folder, by its variables and files.
namespace ldwhy {

struct PythonChoice {
  Strings prefixes{};      // In the order in which they are tried. An empty one stands for the system's.
  std::string obstacle{};  // Why they are not known.
};

// `root` is the manager's folder, which holds its shims and what it has installed.
PythonChoice choice_of_pyenv(const TargetSystem& system, const std::string& root);
PythonChoice choice_of_asdf(const TargetSystem& system, const std::string& root);
PythonChoice choice_of_mise(const TargetSystem& system, const std::string& root);

}  // namespace ldwhy
