#include "formats/gpu/compression.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "support/bytes.hpp"
#include "support/errors.hpp"

namespace ldwhy {

std::string start_of_zstd_frame(std::string_view frame, size_t limit) {
  // Making one takes longer than a small frame does.
  // mingw-w64 frees a thread's variables before it has run their destructors.
#ifndef _WIN32
  thread_local
#endif
      const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)>
          context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  std::string bytes(limit, '\0');
  ZSTD_inBuffer input{frame.data(), frame.size(), 0};
  ZSTD_outBuffer output{bytes.data(), bytes.size(), 0};
  const size_t rest = ZSTD_decompressStream(context.get(), &output, &input);
  if (ZSTD_isError(rest) || (rest != 0 && output.pos < limit))
    throw FormatError("compressed GPU code", "is not a whole zstd frame");
  bytes.resize(output.pos);
  return bytes;
}

// A bare block is these few lines, and no other part of ldwhy needs liblz4.
std::string start_of_lz4_block(std::string_view block, size_t limit) {
  constexpr const char* kField = "compressed GPU code";
  constexpr uint64_t kMore = 15;
  constexpr uint64_t kShortestMatch = 4;
  const Bytes input(block, std::endian::little);
  uint64_t at = 0;
  const auto whole_length = [&](uint64_t length) {
    for (bool has_more = length == kMore; has_more;) {
      const uint8_t step = input.u8(at++, kField);
      length += step;
      has_more = step == UINT8_MAX;
    }
    return length;
  };
  std::string bytes;
  while (at < input.size() && bytes.size() < limit) {
    const uint8_t token = input.u8(at++, kField);
    const uint64_t literals = whole_length(token >> 4);
    bytes += input.slice(at, literals, kField).view().substr(0, limit - bytes.size());
    at += literals;
    if (at == input.size() || bytes.size() == limit) break;
    const size_t distance = input.u16(at, kField);
    at += sizeof(uint16_t);
    if (distance == 0 || distance > bytes.size()) throw FormatError(kField, "refers to before its start");
    const uint64_t length = whole_length(token & kMore) + kShortestMatch;
    // Byte by byte, since a match may overlap itself.
    for (uint64_t i = 0; i < length && bytes.size() < limit; ++i) bytes += bytes[bytes.size() - distance];
  }
  return bytes;
}

}  // namespace ldwhy
