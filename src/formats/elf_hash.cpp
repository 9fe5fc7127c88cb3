#include "formats/elf_hash.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace ldwhy {

uint32_t gnu_hash(std::string_view name) {
  const auto byte = [&](size_t index) -> uint32_t { return static_cast<unsigned char>(name[index]); };
  uint32_t hash = 5381;
  size_t i = 0;
  // Four steps of hash * 33 + byte at once shorten the chain of dependent multiplications.
  for (; i + 4 <= name.size(); i += 4) {
    hash = hash * (33 * 33 * 33 * 33) + (byte(i) * 33 + byte(i + 1)) * (33 * 33) + byte(i + 2) * 33 +
           byte(i + 3);
  }
  for (; i < name.size(); ++i) hash = hash * 33 + byte(i);
  return hash;
}

uint32_t sysv_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<unsigned char>(c);
    hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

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

bool HashTable::certainly_reaches(uint32_t index) const {
  if (style_ != Style::Gnu || bucket_count_ == 0 || index < first_hashed_) return false;
  // A chain stores all of a hash but its lowest bit.
  const uint32_t link = gnu_link(index);
  const auto leads_here = [&](uint32_t hash) {
    if (!passes_bloom_filter(hash)) return false;
    uint32_t position = gnu_bucket(hash);
    if (position < first_hashed_ || position == 0) return false;
    while (position < index && !(gnu_link(position) & 1)) ++position;
    return position == index;
  };
  return leads_here(link & ~1U) || leads_here(link | 1);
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

void HashTable::endless_chain() { throw FormatError("a DT_HASH chain", "has no end"); }

}  // namespace ldwhy
