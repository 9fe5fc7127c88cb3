#pragma once

#include "python/modules.hpp"

namespace ldwhy {

// win_amd64 for x86-64. Empty for a machine that Windows has no wheels for.
std::string_view windows_platform_tag(std::string_view machine);

// The interpreters that one Python tag and one ABI tag of a wheel promise: "cp311-cp311", "cp39-abi3".
class InterpreterTag {
 public:
  explicit InterpreterTag(std::string_view tag);

  bool is_for_any_python() const { return release_.empty(); }
  // Whether an installer would put the wheel there. `release` is "3.11", "3.13t" or "pypy3.9".
  bool admits(std::string_view release) const;
  // Whether each of them imports a module of this name.
  bool finds(const ModuleFile& file) const;

 private:
  std::string release_;     // The only one, or with a stable ABI the oldest.
  std::string stable_abi_;  // "abi3" or "abi3t".
  bool has_abi_ = false;
};

}  // namespace ldwhy
