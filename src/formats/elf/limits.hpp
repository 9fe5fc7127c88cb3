#pragma once

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

// Each lies far above anything that a linker writes, and keeps a small file from costing a great deal of
// time.
namespace ldwhy {

inline constexpr size_t kMostSegments = 1170;  // The kernel's own limit for a program.
inline constexpr size_t kMostDynamicEntries = 16384;
inline constexpr size_t kLongestName = 4096;  // Of a library or a version. No longer path can be opened.
inline constexpr size_t kLongestRunPath = size_t{1} << 20;

inline FormatError past_limit(std::string_view field, size_t limit, std::string_view things) {
  return {field, format("has more than {} {}", limit, things)};
}

inline std::string_view read_name(const Bytes& strings, uint64_t offset, const char* field,
                                  size_t limit = kLongestName) {
  const std::string_view name = strings.c_string(offset, field);
  if (name.size() > limit) throw past_limit(field, limit, "characters");
  return name;
}

}  // namespace ldwhy
