#include "formats/elf_hash.hpp"

#include <algorithm>
#include <array>

#include "support/errors.hpp"

namespace ldwhy {

namespace {

constexpr std::array<uint32_t, 9> kPowersOf33 = [] {
  std::array<uint32_t, 9> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 33;
  return powers;
}();

// Eight steps of hash * 33 + byte from a hash of 0, lowest byte first, by adding up neighbouring lanes.
uint32_t hash_of_eight(uint64_t bytes) {
  constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kEvenPairs = 0x0000ffff0000ffff;
  const uint64_t pairs = (bytes & kEvenBytes) * kPowersOf33[1] + (bytes >> 8 & kEvenBytes);
  const uint64_t fours = (pairs & kEvenPairs) * kPowersOf33[2] + (pairs >> 16 & kEvenPairs);
  return static_cast<uint32_t>(fours * kPowersOf33[4] + (fours >> 32));
}

}  // namespace

uint32_t gnu_hash(std::string_view name) {
  uint32_t hash = 5381;
  if (name.size() < 8) {
    for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
    return hash;
  }
  const Bytes bytes(name, std::endian::little);
  size_t done = 0;
  for (; done + 8 < name.size(); done += 8) hash = hash * kPowersOf33[8] + hash_of_eight(bytes.u64(done, ""));
  const size_t rest = name.size() - done;
  const uint64_t not_yet_hashed = ~uint64_t{0} << (64 - 8 * rest);
  return hash * kPowersOf33[rest] + hash_of_eight(bytes.u64(name.size() - 8, "") & not_yet_hashed);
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
