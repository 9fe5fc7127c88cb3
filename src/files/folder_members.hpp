#pragma once

#include "files/unpacker.hpp"

namespace ldwhy {

// A folder on this machine's disk that stands for a package.
struct FolderMembers {
  // Throws UsageError if some of it cannot be read.
  FolderMembers(const FileTree& disk, const std::string& typed);

  Members members;  // Its files and symlinks. One that leads into the folder does so by a relative path.
  uint64_t bytes = 0;
};

}  // namespace ldwhy
