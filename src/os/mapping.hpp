#pragma once

#include "os/disk.hpp"

// Files mapped into memory. Reading past the end of one that has shrunk since would raise SIGBUS. Here it
// gives zeros instead, and the file is noted.
namespace ldwhy {

// False once mappings are too scarce to spend one on a file of this size.
bool deserves_mapping(uint64_t size);
IoResult<FileContent> map_file(int descriptor, size_t size, const std::string& path);

// The kernel unmaps pages at exit on one core. This does it on all; a page that is read again comes back.
void release_mapped_pages();

// A message for each file that has been caught shrinking since the last call.
std::vector<std::string> take_shrunken_files();

}  // namespace ldwhy
