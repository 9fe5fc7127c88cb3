#pragma once

#include "findings/finding.hpp"
#include "loader/elf/image.hpp"

namespace ldwhy {

// All that an edit may change in a file.
struct Linkage {
  std::vector<std::string> needed;
  std::string run_path;
  bool is_inherited = false;  // DT_RPATH, not DT_RUNPATH.
  bool executable_stack = false;

  bool operator==(const Linkage&) const = default;
};

Linkage linkage_of(const Image& image);
Linkage edited(Linkage linkage, const std::vector<Edit>& edits);

// "add the dependency libudev.so.1".
std::string describe(const Edit& edit);

}  // namespace ldwhy
