#pragma once

#include "knowledge/toolchains.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

// The folders with the libraries of one installation.
using ToolchainFolders = Strings;

// Those that the environment names come first, then the one on PATH, then the usual ones.
std::vector<ToolchainFolders> installations_of(const TargetSystem& system,
                                               const LanguageToolchain& toolchain);

}  // namespace ldwhy
