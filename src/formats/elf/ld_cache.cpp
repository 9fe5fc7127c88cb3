#include "formats/elf/ld_cache.hpp"

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kOldMagic = "ld.so-1.7.0";
constexpr std::string_view kNewMagic = "glibc-ld.so.cache1.1";
constexpr uint64_t kOldStride = 12;
constexpr uint64_t kNewStride = 24;
constexpr uint32_t kExtensionMagic = 0xeaa42174;
constexpr uint32_t kHwcapsTag = 1;

Bytes find_hwcaps_names(const Bytes& file, uint32_t extension) {
  constexpr const char* kField = "the cache's extension";
  if (extension == 0 || !file.holds(extension, 8) || file.u32(extension, kField) != kExtensionMagic)
    return {};
  const Bytes records =
      file.array(extension + uint64_t{8}, file.u32(extension + uint64_t{4}, kField), 16, kField);
  for (uint64_t offset = 0; offset < records.size(); offset += 16) {
    if (records.u32(offset, kField) == kHwcapsTag) {
      return file.slice(records.u32(offset + 8, kField), records.u32(offset + 12, kField), kField);
    }
  }
  return {};
}

}  // namespace

LdCache::LdCache(std::string_view bytes, std::endian order, uint64_t table_alignment) {
  const Bytes file(bytes, order);
  if (bytes.starts_with(kNewMagic)) {
    read_new_table(file, 0, order);
    return;
  }
  if (!bytes.starts_with(kOldMagic)) throw FormatError("the cache's magic string", "is missing");
  entries_ = file.array(16, file.u32(12, "the cache's entry count"), kOldStride, "the cache's entry count");
  const uint64_t end = 16 + entries_.size();
  strings_ = file.from(end, "the cache's entry count");
  const uint64_t second_table = round_up(end, table_alignment);
  if (second_table < bytes.size() && bytes.substr(second_table).starts_with(kNewMagic)) {
    read_new_table(file, second_table, order);
  }
}

void LdCache::read_new_table(const Bytes& file, uint64_t start, std::endian order) {
  constexpr const char* kHeader = "the cache's header";
  strings_ = file.from(start, kHeader);
  stride_ = kNewStride;
  entries_ = {};
  const int stated_order = strings_.u8(28, kHeader) & 3;
  if (stated_order == (order == std::endian::little ? 3 : 2)) return;
  entries_ = strings_.array(48, strings_.u32(20, kHeader), kNewStride, "the cache's entry count");
  hwcaps_names_ = find_hwcaps_names(file, strings_.u32(32, kHeader));
}

std::string_view LdCache::name_at(uint32_t index) const {
  return strings_.c_string(entries_.u32(index * stride_ + 4, "a cache entry"), "a cache entry's name");
}

CacheEntry LdCache::at(uint32_t index) const {
  constexpr const char* kField = "a cache entry";
  const Bytes record = entries_.slice(index * stride_, stride_, kField);
  CacheEntry entry;
  entry.name = name_at(index);
  entry.path = strings_.c_string(record.u32(8, kField), "a cache entry's path");
  entry.flags = record.u32(0, kField);
  if (stride_ == kOldStride) return entry;
  entry.oldest_kernel = record.u32(12, kField);
  entry.capabilities = record.u64(16, kField);
  const uint64_t folder = (entry.capabilities & 0xffffffff) * 4;
  if (entry.is_in_hwcaps_folder() && hwcaps_names_.holds(folder, 4)) {
    entry.hwcaps_folder = strings_.c_string(hwcaps_names_.u32(folder, kField), "a glibc-hwcaps name");
  }
  return entry;
}

std::vector<CacheEntry> LdCache::find(std::string_view name) const {
  uint32_t first = 0;
  for (uint32_t end = size(); first < end;) {
    const uint32_t middle = first + (end - first) / 2;
    if (compare_naturally(name_at(middle), name) > 0) {  // The names descend.
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  std::vector<CacheEntry> found;
  for (; first < size() && compare_naturally(name_at(first), name) == 0; ++first) found.push_back(at(first));
  return found;
}

}  // namespace ldwhy
