#pragma once

#include "os/disk.hpp"

namespace ldwhy {

struct Replacement {
  std::string path;  // On disk, and not a symlink.
  FileId original;
  FileTime modified;  // When the original was read.
  std::string_view bytes;
  std::string backup{};  // Set once the file has been replaced.
};

// Writes each new file beside the old one, and only when all are on disk renames them into place. A path
// holds the whole old file or the whole new one at every moment, and after a failure the old one. Throws
// UsageError.
void replace_files(std::vector<Replacement>& replacements);

}  // namespace ldwhy
