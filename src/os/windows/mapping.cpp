#include "os/mapping.hpp"

#include "os/windows/plumbing.hpp"

namespace ldwhy {

// A view takes 64 kB of addresses and three calls, so a smaller file is cheaper to copy.
bool deserves_mapping(uint64_t size) { return size >= uint64_t{64} << 10; }

IoResult<FileContent> map_file(int descriptor, size_t size, const std::string& /*path*/) {
  return map_view(descriptor, 0, size);
}

void release_mapped_pages() {}

// Windows lets nobody shorten a file that is mapped.
std::vector<std::string> take_shrunken_files() { return {}; }

}  // namespace ldwhy
