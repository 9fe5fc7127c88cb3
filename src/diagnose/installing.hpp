#pragma once

#include "diagnose/inquiry.hpp"
#include "inventory/system/databases.hpp"

// Where a library that is not on the machine comes from.
namespace ldwhy {

// Nothing unless a package is known for each.
std::optional<Remedy> from_system(const Distribution& distribution, const Strings& libraries,
                                  std::string_view machine);

// Through the installer of the package that `user` belongs to, which needs no root. `user` may be null.
std::optional<Remedy> from_environment(const TargetSystem& system, const Package& package, const Binary* user,
                                       const Strings& libraries);

// The major release of CUDA that a file was built for, by what it needs; 0 if nothing shows it.
int cuda_release_used_by(const Binary* binary);

// The same by the name of one of NVIDIA's wheels: 11 for nvidia-cudnn-cu11.
int cuda_release_in(std::string_view wheel);

// "numpy<2" or "torch==2.3.1": a name and a specifier as both pip and conda read them.
std::string requirement_text(std::string_view name, std::string_view specifier);

}  // namespace ldwhy
