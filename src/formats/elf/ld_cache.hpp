#pragma once

#include <vector>

#include "support/bytes.hpp"

namespace ldwhy {

struct CacheEntry {
  std::string_view name;
  std::string_view path;
  uint32_t flags = 0;
  uint32_t oldest_kernel = 0;
  uint64_t capabilities = 0;       // The raw hwcap field.
  std::string_view hwcaps_folder;  // Such as "x86-64-v3", for a file under glibc-hwcaps.

  bool is_in_hwcaps_folder() const { return (capabilities >> 32 & ~uint64_t{0x3ff}) == 1U << 30; }
  uint32_t x86_level() const { return capabilities >> 32 & 0x3ff; }
};

// /etc/ld.so.cache in its old, new or compat format. The views point into the file.
class LdCache {
 public:
  LdCache() = default;
  // `order` and `table_alignment` are the target's: the file's integers are in its byte order.
  // A file that states the other order reads as empty.
  LdCache(std::string_view bytes, std::endian order, uint64_t table_alignment);

  uint32_t size() const { return static_cast<uint32_t>(entries_.size() / stride_); }
  CacheEntry at(uint32_t index) const;
  // In the file's order, found by the loader's binary search.
  std::vector<CacheEntry> find(std::string_view name) const;

 private:
  void read_new_table(const Bytes& file, uint64_t start, std::endian order);
  std::string_view name_at(uint32_t index) const;

  Bytes entries_;
  Bytes strings_;
  Bytes hwcaps_names_;
  uint64_t stride_ = 12;
};

}  // namespace ldwhy
