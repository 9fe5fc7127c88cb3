#include "support/text_encoding.hpp"

#include <utf8proc.h>

#include <array>

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int32_t kMark = 0xfeff;
constexpr int32_t kReplacement = 0xfffd;

// Not with iconv, whose UTF-16 is a module that a static program cannot count on.
std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  const Bytes units(bytes, is_big_endian ? std::endian::big : std::endian::little);
  const auto unit_at = [&](size_t at) { return units.holds(at, 2) ? units.u16(at, "a UTF-16 unit") : 0; };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    int32_t point = unit_at(at);
    if (point == kMark) continue;
    if ((point & 0xfc00) == 0xd800 && (unit_at(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto length =
        utf8proc_encode_char(utf8proc_codepoint_valid(point) ? point : kReplacement, encoded.data());
    text.append(encoded.begin(), encoded.begin() + length);
  }
  return text;
}

// What another program appends to a UTF-16 file would decode as Chinese, and its errors would be lost.
bool holds_ascii_sentence(std::string_view bytes) {
  constexpr size_t kShortest = 32;
  for (const auto* start = bytes.begin(); start != bytes.end();) {
    const std::string_view run(start, std::find_if_not(start, bytes.end(), is_printable_ascii));
    if (run.size() >= kShortest && std::ranges::count(run, ' ') > 1 &&
        std::ranges::count_if(run, is_lower) > std::ssize(run) / 3)
      return true;
    start = std::find_if(run.end(), bytes.end(), is_printable_ascii);
  }
  return false;
}

}  // namespace

std::string decoded_text(std::string_view bytes, std::string_view name) {
  const bool is_big_endian = bytes.starts_with("\xfe\xff");
  const bool is_utf16 = is_big_endian || bytes.starts_with("\xff\xfe");
  std::string text = is_utf16 ? from_utf16(bytes, is_big_endian) : std::string(bytes);
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    throw UsageError(
        format("{}: line {} holds a NUL byte, so this is neither UTF-8 text nor UTF-16 with its mark: "
               "save it as UTF-8, or convert it, as with iconv -f UTF-16LE",
               name, 1 + std::ranges::count(std::string_view(text).substr(0, nul), '\n')));
  }
  // U+FFFE is the mark of the other byte order.
  if (is_utf16 && (holds_ascii_sentence(bytes) || contains(text, "\xef\xbf\xbe")))
    throw UsageError(
        format("{}: starts as UTF-16 and goes on in another encoding: pass each part by itself", name));
  return text;
}

}  // namespace ldwhy
