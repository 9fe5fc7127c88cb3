#pragma once

#include <algorithm>

#include "formats/binary.hpp"
#include "formats/elf/file.hpp"

namespace ldwhy {

uint32_t sysv_hash(std::string_view name);

// The NUL-terminated name at `offset`, measured and hashed in one pass.
HashedName hashed_name_at(const Bytes& strings, uint64_t offset);

// DT_GNU_HASH or DT_HASH: the only way by which a loader reaches a definition.
class HashTable {
 public:
  HashTable() = default;
  static HashTable gnu(const ElfHeader& header, Bytes table);
  static HashTable sysv(const ElfHeader& header, Bytes table);

  bool exists() const { return style_ != Style::None; }

  // Calls visit(symbol index) for each symbol that may have this name, in chain order, until it returns true.
  template <class Visit>
  void for_each_candidate(const HashedName& name, const Visit& visit) const {
    if (bucket_count_ == 0) return;
    if (style_ == Style::SysV) {
      uint32_t index = sysv_entry(buckets_, sysv_hash(name.text) % bucket_count_);
      for (uint64_t steps = 0; index != 0 && !visit(index); index = sysv_entry(chains_, index)) {
        if (++steps > std::min<uint64_t>(chains_.size(), kLongestChain)) endless_chain();
      }
      return;
    }
    if (!passes_bloom_filter(name.hash)) return;
    const uint32_t first = gnu_bucket(name.hash);
    for (uint32_t index = first; index != 0; ++index) {
      if (index - first == kLongestChain) endless_chain();
      const uint32_t link = gnu_link(index);
      if (((link ^ name.hash) >> 1 == 0 && visit(index)) || (link & 1)) return;
    }
  }

  // False if no symbol here has a name with this GNU hash.
  bool may_hold(uint32_t hash) const {
    return bucket_count_ != 0 && (style_ == Style::SysV || passes_bloom_filter(hash));
  }
  // For prefetching: the first symbol with this GNU hash, or 0.
  uint32_t likely_symbol(uint32_t hash) const {
    if (style_ != Style::Gnu || bucket_count_ == 0) return 0;
    for (uint32_t index = gnu_bucket(hash), end = index + kChainWorthPrefetching;
         index != end && chains_.holds(link_offset(index), 4); ++index) {
      const uint32_t link = gnu_link(index);
      if ((link ^ hash) >> 1 == 0) return index;
      if (link & 1) break;
    }
    return 0;
  }
  // Whether a lookup of this name gets as far as the symbol at `index`.
  bool reaches(const HashedName& name, uint32_t index) const;
  [[gnu::always_inline]] void prefetch_chain(uint32_t hash) const {
    if (style_ == Style::Gnu && bucket_count_ != 0) chains_.prefetch(link_offset(gnu_bucket(hash)));
  }

  // The symbols from first_hashed() to symbol_end() are in the table; imports may lie outside that range.
  uint32_t first_hashed() const { return first_hashed_; }
  uint32_t symbol_end() const;

 private:
  enum class Style : uint8_t { None, Gnu, SysV };
  static constexpr uint32_t kLongestChain = 65536;
  static constexpr uint32_t kChainWorthPrefetching = 32;

  bool passes_bloom_filter(uint32_t hash) const {
    const uint32_t log_bits = wide_ ? 6 : 5;
    const uint32_t bit_mask = (1U << log_bits) - 1;
    const uint64_t offset = uint64_t{(hash >> log_bits) & bloom_mask_} << (log_bits - 3);
    const uint64_t word = bloom_.word(offset, wide_, "DT_GNU_HASH's Bloom filter");
    return (word >> (hash & bit_mask)) & (word >> ((hash >> bloom_shift_) & bit_mask)) & 1;
  }
  uint32_t gnu_bucket(uint32_t hash) const {
    return buckets_.u32(uint64_t{hash % bucket_count_} * 4, "a DT_GNU_HASH bucket");
  }
  uint64_t link_offset(uint32_t index) const { return uint64_t{index - first_hashed_} * 4; }
  uint32_t gnu_link(uint32_t index) const { return chains_.u32(link_offset(index), "a DT_GNU_HASH chain"); }
  uint32_t sysv_entry(const Bytes& array, uint32_t index) const {
    return static_cast<uint32_t>(array.word(uint64_t{index} * (wide_ ? 8 : 4), wide_, "a DT_HASH chain"));
  }
  bool chain_ends_within(uint32_t first, uint32_t count) const;
  [[noreturn]] void endless_chain() const;

  Style style_ = Style::None;
  bool wide_ = false;  // Of Bloom words, or of SysV entries.
  uint32_t bucket_count_ = 0;
  uint32_t first_hashed_ = 1;
  uint32_t bloom_mask_ = 0;
  uint32_t bloom_shift_ = 0;
  Bytes bloom_;
  Bytes buckets_;
  Bytes chains_;
};

}  // namespace ldwhy
