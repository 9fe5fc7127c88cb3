#pragma once

#include "loader/target_system.hpp"
#include "support/errors.hpp"

// The stand-ins that pyenv, asdf and mise put on PATH, and wrapper scripts. None of them is run.
namespace ldwhy {

class UnknownInterpreter : public UsageError {
 public:
  using UsageError::UsageError;
};

// The program that starting `path` from the working folder would end in: itself, if it is no shim.
// Throws UnknownInterpreter if the files do not say, or say that it would fail.
std::string interpreter_behind(const TargetSystem& system, const std::string& path);

}  // namespace ldwhy
