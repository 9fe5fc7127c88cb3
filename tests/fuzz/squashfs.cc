#include "formats/squashfs.hpp"

#include "formats/appimage.hpp"
#include "members.hpp"
#include "os/parallel.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  set_thread_count(1);
  if (const auto parts = split_appimage(text_of(data, size))) touch(parts->file_system);
  require_contained_members(
      size, [&](Unpacker& unpacker) { return unpack_squashfs(text_of(data, size), unpacker); });
  return 0;
}
