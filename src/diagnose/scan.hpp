#pragma once

#include <functional>

#include "diagnose/checker.hpp"

namespace ldwhy {

// Called from several threads.
using ProgressCallback = std::function<void(size_t done, size_t total)>;

// Judges each file that is named, and each distinct loadable file in each folder. Paths are as typed.
Report check_paths(const Checker& checker, const std::vector<std::string>& paths,
                   const ProgressCallback& progress = {});
// A scan of exactly these regular files of the system's tree, which are sifted as those of a folder are.
Report scan_files(const Checker& checker, const std::vector<std::string>& tree_paths,
                  const ProgressCallback& progress = {});

}  // namespace ldwhy
