#include "port/syntax/names.hpp"

#include "support/text.hpp"

namespace ldwhy::port {
namespace {

bool starts_word(std::string_view name, size_t i) {
  const char before = name[i - 1];
  if (before == '_' || is_digit(before) != is_digit(name[i])) return true;
  return is_upper(name[i]) && (is_lower(before) || (i + 1 < name.size() && is_lower(name[i + 1])));
}

}  // namespace

Strings words_of(std::string_view name) {
  Strings words;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '_') continue;
    if (words.empty() || starts_word(name, i)) words.emplace_back();
    words.back() += lowercase(name.substr(i, 1));
  }
  return words;
}

bool is_one_of(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(words_of(name), [&](const std::string& word) { return is_one_of(word, list); });
}

bool has_part(std::string_view name, std::string_view list) {
  const std::string plain = replace_all(lowercase(name), "_", "");
  return std::ranges::any_of(tokens(list), [&](std::string_view part) { return contains(plain, part); });
}

bool names_byte_order(std::string_view name) {
  if (has_part(name, "endian byteorder wordorder")) return true;
  const Strings words = words_of(name);
  if (words.size() >= 2 && is_one_of(words.back(), "le be") && has_word(name, "is host native cpu"))
    return true;
  return is_one_of(name, "__s390__ __s390x__ __ARMEB__ __AARCH64EB__ __MIPSEB__ __sparc__");
}

bool names_conversion(std::string_view name) {
  if (has_part(name, "ntoh hton htole htobe letoh betoh endian byteorder")) return true;
  if (has_word(name, "ltoh ltohs ltohl htols htoll")) return true;
  if (name.starts_with("__uint") && name.ends_with("_identity")) return true;
  const Strings words = words_of(name);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view before = i > 0 ? std::string_view(words[i - 1]) : "";
    const std::string_view after = i + 1 < words.size() ? std::string_view(words[i + 1]) : "";
    // Alone, these mean other things: CHECK_LE, must_be_valid, to_be_freed.
    const bool is_directed = (is_one_of(before, "to from swap") && after.empty()) || after == "to" ||
                             (after == "2" && i + 2 < words.size());
    const bool is_sized = is_one_of(before, "16 32 64") || is_one_of(after, "16 32 64");
    if (is_one_of(words[i], "le be") && (is_directed || is_sized)) return true;
    // `LittleLong`, `convertOnBigEnd32`
    const bool is_typed = words.size() == 2 && is_one_of(after, "short long float word 16 32 64");
    if (is_one_of(words[i], "little big") && (is_typed || after == "end")) return true;
    if (is_one_of(words[i], "little big net network host native") && is_directed) return true;
  }
  return false;
}

bool names_swap(std::string_view name) {
  return !is_one_of(name, "swap iter_swap swap_ranges") &&
         (has_part(name, "swap swab reverse flip memrev intrev") || has_word(name, "rev"));
}

long long width_in_name(std::string_view name) {
  const Strings words = words_of(name);
  const std::string_view last = names_swap(name) && !words.empty() ? std::string_view(words.back()) : "";
  if (has_word(name, "16 htons ntohs short") || last == "2") return 2;
  if (has_word(name, "32 htonl ntohl") || last == "4") return 4;
  return has_word(name, "64 htonll ntohll") || last == "8" ? 8 : 0;
}

bool names_message(std::string_view name) {
  return has_part(name, "buf packet payload header") ||
         has_word(name, "data pkt msg message frame hdr bytes raw stream in input out output record reply");
}

bool names_digest(std::string_view name) {
  return has_word(name, "sha md crc adler hmac digest blake rc aes chacha encrypt decrypt checksum cksum") &&
         !has_word(name, "final init ctx context") &&
         (!has_word(name, "rc md") || has_part(name, "rc4 md4 md5 mdupdate"));
}

bool names_randomness(std::string_view name) {
  return has_word(name, "rand srand rng prng drbg salt") || has_part(name, "random seed entropy getrand");
}

bool names_x86_feature(std::string_view list) {
  return has_part(list, "sse avx bmi popcnt lzcnt fma pclmul x86");
}

bool names_x86_macro(std::string_view name) {
  return is_one_of(name, "__x86_64__ __x86_64 __amd64__ __amd64 __i386__ __i386 __MMX__ _M_X64") ||
         name.starts_with("__SSE") || name.starts_with("__SSSE") || name.starts_with("__AVX");
}

}  // namespace ldwhy::port
