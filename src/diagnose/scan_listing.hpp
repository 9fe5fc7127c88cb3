#pragma once

#include "diagnose/scan.hpp"

// What a scan would judge, and what it would name as not examined.
namespace ldwhy {

struct ListedFile {
  std::string path;  // In the tree.
  std::string typed;
  bool is_named = false;  // Itself, and not by its folder or package.
  Strings opens{};        // Libraries that it cannot do without, and opens itself.
};

struct Listing {
  std::vector<ListedFile> files;
  Strings problems;
};

// As check_paths and scan_files.
Listing list_path(const Checker& checker, const std::string& typed, const ScanSettings& settings);
Listing list_files(const Checker& checker, const std::string& name, const Strings& tree_paths,
                   const ScanSettings& settings);

}  // namespace ldwhy
