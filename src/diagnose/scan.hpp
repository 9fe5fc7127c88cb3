#pragma once

#include "diagnose/checker.hpp"

namespace ldwhy {

// Called from several threads.
using ProgressCallback = std::function<void(size_t done, size_t total)>;

// Where the files come from, which tells whether those that cannot be judged are mere data.
enum class ScanSource : uint8_t { Folder, Tarball, PurePackage, NativePackage, WindowsPackage, Root };

struct ScanSettings {
  ProgressCallback progress{};
  ScanSource source = ScanSource::Folder;
  // Also takes what lies outside a folder and is reached through its symlinks.
  bool follows_links = false;
  bool spares_advice = false;  // See Checker::judge.
  // Is given the typed path of each package and archive that a folder holds, for the caller to examine.
  std::function<void(const std::string&)> on_archive{};
};

// Judges each file that is named, and each distinct loadable file in each folder. Paths are as typed.
Report check_paths(const Checker& checker, const Strings& paths, const ScanSettings& settings = {});
// A scan of exactly these regular files of the system's tree, which `name` stands for as a folder would.
Report scan_files(const Checker& checker, const std::string& name, const Strings& tree_paths,
                  const ScanSettings& settings);

}  // namespace ldwhy
