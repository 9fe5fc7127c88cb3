#pragma once

#include "formats/elf_builder.hpp"

namespace ldwhy::fixtures {

enum class CacheFormat : uint8_t { Old, Compat, New };

// An ld.so.cache of these paths, which are given in descending order of their base names.
inline std::string build_cache(CacheFormat format, std::endian order, uint32_t flags,
                               const std::vector<std::string>& paths) {
  std::string strings;
  for (const std::string& path : paths) strings += path + '\0';
  const auto add_entries = [&](Writer& out, size_t offset, bool long_ones) {
    for (const std::string& path : paths) {
      out.u32(flags).u32(offset + path.rfind('/') + 1).u32(offset);
      if (long_ones) out.u32(0).number(0, 8);
      offset += path.size() + 1;
    }
  };
  Writer file(order);
  if (format != CacheFormat::New) {
    // In a compat file the old entries are never used, so here they lead nowhere.
    add_entries(file.text("ld.so-1.7.0").u8(0).u32(paths.size()), format == CacheFormat::Old ? 0 : 99999,
                false);
  }
  if (format != CacheFormat::Old) {
    file.align(8).text("glibc-ld.so.cache1.1").u32(paths.size()).u32(strings.size());
    file.u8(order == std::endian::little ? 2 : 3).text(std::string(19, '\0'));
    add_entries(file, 48 + 24 * paths.size(), true);
  }
  return file.text(strings).bytes;
}

}  // namespace ldwhy::fixtures
