#include "formats/squashfs.hpp"

#include "formats/appimage.hpp"
#include "fuzz.hpp"
#include "os/parallel.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  set_thread_count(1);
  if (const auto parts = split_appimage(text_of(data, size))) touch(parts->file_system);
  const ArchiveFile file("image", size);
  Unpacker unpacker(file);
  unpacker.count_bytes(Unpacker::kAlwaysAllowedBytes -
                       Spool::kMemoryBytes / 4);  // So that a run stays short.
  try {
    attempt([&] {
      for (const Member& member : unpack_squashfs(text_of(data, size), unpacker)) {
        require(!member.name.starts_with('/') && !member.name.starts_with("../"));
        touch(member.content.bytes);
      }
    });
  } catch (const UsageError& error) {
    require(*error.what() != '\0');
  }
  return 0;
}
