#include <array>

#include "formats/elf/hash.hpp"

// GCC does not align the stack for AVX on Windows.
#if defined(__x86_64__) && !defined(_WIN32)
#define HASHES_WITH_AVX2
#include <immintrin.h>
#endif

namespace ldwhy {
namespace {

constexpr uint32_t kHashOfNothing = 5381;

constexpr std::array<uint32_t, 33> powers_of(uint32_t base) {
  std::array<uint32_t, 33> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * base;
  return powers;
}

constexpr auto kPowersOf33 = powers_of(33);

// Eight steps of hash * 33 + byte from a hash of 0, lowest byte first, by adding up neighbouring lanes.
uint32_t hash_of_eight(uint64_t bytes) {
  constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kEvenPairs = 0x0000ffff0000ffff;
  const uint64_t pairs = (bytes & kEvenBytes) * kPowersOf33[1] + (bytes >> 8 & kEvenBytes);
  const uint64_t fours = (pairs & kEvenPairs) * kPowersOf33[2] + (pairs >> 16 & kEvenPairs);
  return static_cast<uint32_t>(fours * kPowersOf33[4] + (fours >> 32));
}

#ifdef HASHES_WITH_AVX2
constexpr uint32_t kInverseOf33 = 0x3e0f83e1;
static_assert(kInverseOf33 * 33 == 1);
constexpr auto kInversePowersOf33 = powers_of(kInverseOf33);

// Unlike a HashedName, it is returned in registers.
struct Hashed {
  size_t length;
  uint32_t hash;
};

// Hashes whole blocks of 32 bytes, with zeros from the NUL on. Each such zero multiplies the hash by 33,
// which is odd, and so can be divided out again. The length is npos if the table ends within a block.
[[gnu::target("avx2")]] Hashed hash_in_blocks(std::string_view rest) {
  const auto power = [](size_t exponent) { return static_cast<int>(kPowersOf33[exponent]); };
  const __m256i positions =
      _mm256_setr_epi64x(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110, 0x1f1e1d1c1b1a1918);
  __m256i lanes = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, kHashOfNothing);
  for (size_t done = 0; done + 32 <= rest.size(); done += 32) {
    __m256i block = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(rest.data() + done));
    const auto length = static_cast<size_t>(std::countr_zero(
        static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(block, _mm256_setzero_si256())))));
    block =
        _mm256_and_si256(block, _mm256_cmpgt_epi8(_mm256_set1_epi8(static_cast<char>(length)), positions));
    const __m256i pairs = _mm256_maddubs_epi16(block, _mm256_set1_epi16(1 << 8 | 33));
    const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | power(2)));
    lanes = _mm256_add_epi32(_mm256_mullo_epi32(lanes, _mm256_set1_epi32(power(32))), fours);
    if (length == 32) continue;

    lanes = _mm256_mullo_epi32(lanes, _mm256_setr_epi32(power(28), power(24), power(20), power(16), power(12),
                                                        power(8), power(4), 1));
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 8));
    sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 4));
    const auto padded_hash = static_cast<uint32_t>(_mm_cvtsi128_si32(sum));
    return {done + length, padded_hash * kInversePowersOf33[32 - length]};
  }
  return {std::string_view::npos, 0};
}
#endif

}  // namespace

HashedName hashed_name_at(const Bytes& strings, uint64_t offset) {
#ifdef HASHES_WITH_AVX2
  if (__builtin_cpu_supports("avx2")) {
    const std::string_view rest = strings.from(offset, "st_name").view();
    if (const auto [length, hash] = hash_in_blocks(rest); length != std::string_view::npos)
      return {rest.substr(0, length), hash};
  }
#endif
  return HashedName(strings.c_string(offset, "st_name"));
}

uint32_t gnu_hash(std::string_view name) {
  uint32_t hash = kHashOfNothing;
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

}  // namespace ldwhy
