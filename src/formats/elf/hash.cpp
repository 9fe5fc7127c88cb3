#include "formats/elf/hash.hpp"

#include <array>

#include "support/format.hpp"

namespace ldwhy {

HashTable HashTable::gnu(const ElfHeader& header, Bytes table) {
  HashTable result;
  result.style_ = Style::Gnu;
  result.wide_ = header.wide;
  result.bucket_count_ = table.u32(0, "DT_GNU_HASH");
  result.first_hashed_ = table.u32(4, "DT_GNU_HASH");
  const uint32_t bloom_words = table.u32(8, "DT_GNU_HASH");
  if (!std::has_single_bit(bloom_words))
    throw FormatError("DT_GNU_HASH's Bloom size", "is not a power of two");
  result.bloom_mask_ = bloom_words - 1;
  result.bloom_shift_ = table.u32(12, "DT_GNU_HASH") % 32;
  result.bloom_ = table.array(16, bloom_words, header.word_size(), "DT_GNU_HASH's Bloom size");
  const uint64_t buckets = 16 + result.bloom_.size();
  result.buckets_ = table.array(buckets, result.bucket_count_, 4, "DT_GNU_HASH's bucket count");
  result.chains_ = table.from(buckets + result.buckets_.size(), "DT_GNU_HASH");
  return result;
}

HashTable HashTable::sysv(const ElfHeader& header, Bytes table) {
  HashTable result;
  result.style_ = Style::SysV;
  result.wide_ = header.wide && header.machine == EM_S390;  // s390x alone has 8-byte entries.
  const uint64_t entry = result.wide_ ? 8 : 4;
  result.bucket_count_ = result.sysv_entry(table, 0);
  result.buckets_ = table.array(2 * entry, result.bucket_count_, entry, "DT_HASH's nbucket");
  result.chains_ =
      table.array(2 * entry + result.buckets_.size(), result.sysv_entry(table, 1), entry, "DT_HASH's nchain");
  return result;
}

uint32_t HashTable::symbol_end() const {
  if (style_ == Style::SysV) return static_cast<uint32_t>(chains_.size() / (wide_ ? 8 : 4));
  uint32_t last = 0;
  for (uint64_t offset = 0; offset < buckets_.size(); offset += 4) {
    last = std::max(last, buckets_.u32(offset, "a DT_GNU_HASH bucket"));
  }
  if (last == 0) return first_hashed_;
  while (!(gnu_link(last) & 1)) ++last;
  return last + 1;
}

bool HashTable::reaches(const HashedName& name, uint32_t index) const {
  if (style_ != Style::Gnu) {
    bool reached = false;
    for_each_candidate(name, [&](uint32_t candidate) { return reached = candidate == index; });
    return reached;
  }
  if (!may_hold(name.hash)) return false;
  const uint32_t first = gnu_bucket(name.hash);
  if (first == 0 || index - first >= kLongestChain) return false;
  return !chain_ends_within(first, index - first) && (gnu_link(index) ^ name.hash) >> 1 == 0;
}

bool HashTable::chain_ends_within(uint32_t first, uint32_t count) const {
  // Most chains are short, and reading a fixed number of links spares a wrongly predicted branch.
  using Links = std::array<uint32_t, 8>;
  const uint64_t offset = link_offset(first);
  if (count <= Links().size() && chains_.is_in_native_order() && chains_.holds(offset, sizeof(Links))) {
    const auto links = chains_.record<Links>(offset, "a DT_GNU_HASH chain");
    uint32_t ends = 0;
    for (uint32_t i = 0; i < links.size(); ++i) ends |= links[i] & uint32_t{i < count};
    return ends != 0;
  }
  for (uint32_t i = 0; i < count; ++i) {
    if (gnu_link(first + i) & 1) return true;
  }
  return false;
}

void HashTable::endless_chain() const {
  throw FormatError(style_ == Style::Gnu ? "a DT_GNU_HASH chain" : "a DT_HASH chain",
                    format("has no end within {} symbols", kLongestChain));
}

}  // namespace ldwhy
