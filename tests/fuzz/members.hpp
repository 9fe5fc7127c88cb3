#pragma once

#include "files/unpacker.hpp"
#include "fuzz.hpp"

namespace ldwhy::fuzz {

// `unpack` reads an archive of `size` bytes, or refuses it.
template <class Unpack>
void require_contained_members(size_t size, const Unpack& unpack) {
  const ArchiveFile file("archive", size);
  Unpacker unpacker(file);
  // So that a run stays short.
  unpacker.count_bytes(Unpacker::kAlwaysAllowedBytes - Spool::kMemoryBytes / 4);
  allow_refusal([&] {
    attempt([&] {
      for (const Member& member : unpack(unpacker)) {
        require(!member.name.starts_with('/') && !member.name.starts_with("../"));
        touch(member.content.bytes);
      }
    });
  });
}

}  // namespace ldwhy::fuzz
