#pragma once
#include "support/text.hpp"

// What the name of a function, macro or variable says about it.
namespace ldwhy::port {

// In lower case: `readLE32_fast` gives read, le, 32, fast.
Strings words_of(std::string_view name);

// Each list is of words separated by spaces.
bool is_one_of(std::string_view word, std::string_view list);
bool has_word(std::string_view name, std::string_view list);
bool has_part(std::string_view name, std::string_view list);

// `__BYTE_ORDER__`, `is_little_endian`, `__s390x__`.
bool names_byte_order(std::string_view name);
// `ntohl`, `cpu_to_le32`: converts between the machine's order and a fixed one.
bool names_conversion(std::string_view name);
// `bswap_32`, `ByteSwap`: reverses bytes on any machine.
bool names_swap(std::string_view name);
// The bytes that a conversion or swap takes, as in `le16toh`, `htonl` and `swap4`. 0 if it does not say.
long long width_in_name(std::string_view name);
// `packet`, `inbuf`: bytes that are a message, and not room for something else.
bool names_message(std::string_view name);
// `SHA256_Update`, `crc32`, `rc4`: gives a result that other machines must be able to repeat.
bool names_digest(std::string_view name);
// `seed_generator`, `add_entropy`: any bytes serve it, in any order.
bool names_randomness(std::string_view name);
// `__x86_64__`, `__SSE2__`.
bool names_x86_macro(std::string_view name);
// `"avx2,bmi"`, as in an attribute or a pragma.
bool names_x86_feature(std::string_view list);

}  // namespace ldwhy::port
