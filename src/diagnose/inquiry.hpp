#pragma once

#include "findings/finding.hpp"
#include "inventory/inventory.hpp"

namespace ldwhy {

// A file that is named gets a full diagnosis. One that a scan finds gets the evidence that is cheap.
enum class Depth : uint8_t { Scan, Full };

// What any diagnosis may ask about files.
struct Inquiry {
  Inquiry(const Inventory& known, Depth how_deep)
      : inventory(known), files(known.system.files), depth(how_deep) {}

  const Inventory& inventory;
  const FileTree& files;
  Depth depth;

  bool traces_archives() const { return depth == Depth::Full || !inventory.search_trees.empty(); }
  // The real path, so that two spellings of one file give one root.
  std::string root(const std::string& path) const { return path.empty() ? path : files.canonical(path); }
  Owner owner(const std::string& path) const;
  File shown(const std::string& path) const;
  // The same, with its package.
  File describe(const std::string& path) const;
  std::string quoted(const std::string& path) const;
};

}  // namespace ldwhy
