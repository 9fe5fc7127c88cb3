#pragma once

#include <functional>
#include <limits>

#include "files/file_tree.hpp"

namespace ldwhy {

struct Walk {
  // Called for everything that is not a folder. Symlinks are reported, never followed.
  std::function<void(const std::string& directory, const DirectoryEntry& entry)> on_file{};
  std::function<void(const std::string& directory, int error)> on_unreadable{};
  std::function<bool(const std::string& directory)> skips{};
  size_t most_entries = std::numeric_limits<size_t>::max();
  size_t most_depth = std::numeric_limits<size_t>::max();
};

// Breadth-first and in name order, so that a bounded walk keeps what is nearest and is repeatable.
// Returns false if it stopped at most_entries.
bool walk_tree(const FileTree& files, const std::string& top, const Walk& walk);

}  // namespace ldwhy
