#pragma once

#include <optional>

#include "loader/target_system.hpp"

namespace ldwhy {

// What only an ELF file says of the machine that it is for.
struct LoaderMarks {
  std::optional<Libc> libc{};
  std::string cpu_level{};       // Empty for the baseline.
  std::string unusual_loader{};  // The path of one that no distribution has there.
  Strings auxiliaries{};         // The dependencies that it loads without.
  bool shares_run_paths = true;  // It uses those of its loaders, and passes its own on.
  bool wants_executable_stack = false;
};
LoaderMarks marks_of(const Binary& binary);

// Why it is no program or library for Linux or Windows, or is damaged. Empty for a sound one.
std::string obstacle_in(const Binary& binary);

}  // namespace ldwhy
