#include "formats/squashfs_compression.hpp"

#include <array>
#include <optional>

#include "formats/binary.hpp"
#include "formats/gpu/compression.hpp"

#if LDWHY_ARCHIVES
#include <lzma.h>
#include <zlib.h>
#endif

namespace ldwhy {
namespace {

// Each gives the block if it is sound and fits in `room`.
using Unpacked = std::optional<std::string>;

#if LDWHY_ARCHIVES

Unpacked from_zlib(std::string_view packed, size_t room) {
  std::string bytes(room, '\0');
  auto size = static_cast<uLongf>(room);
  if (uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(packed.data()),
                 static_cast<uLong>(packed.size())) != Z_OK)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

Unpacked from_xz(std::string_view packed, size_t room) {
  constexpr uint64_t kMostMemory = uint64_t{32} << 20;  // The dictionary is no larger than a block.
  std::string bytes(room, '\0');
  lzma_stream stream{};
  if (lzma_stream_decoder(&stream, kMostMemory, 0) != LZMA_OK) return std::nullopt;
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<uint8_t*>(bytes.data());
  stream.avail_out = room;
  const bool has_ended = lzma_code(&stream, LZMA_FINISH) == LZMA_STREAM_END;
  bytes.resize(room - stream.avail_out);
  lzma_end(&stream);
  return has_ended ? Unpacked(std::move(bytes)) : std::nullopt;
}

#else

constexpr std::nullptr_t from_zlib = nullptr;
constexpr std::nullptr_t from_xz = nullptr;

#endif

Unpacked from_lz4(std::string_view packed, size_t room) {
  return unless_damaged([&] { return Unpacked(start_of_lz4_block(packed, room)); });
}

Unpacked from_zstd(std::string_view packed, size_t room) {
  return unless_damaged([&] { return Unpacked(start_of_zstd_frame(packed, room)); });
}

struct Method {
  std::string_view name;
  Unpacked (*unpack)(std::string_view packed, size_t room) = nullptr;
};

const Method& method_of(uint16_t number) {
  static constexpr auto kMethods = std::to_array<Method>({{"an unknown method"},
                                                          {"gzip", from_zlib},
                                                          {"lzma"},
                                                          {"lzo"},
                                                          {"xz", from_xz},
                                                          {"lz4", from_lz4},
                                                          {"zstd", from_zstd}});
  return kMethods[number < kMethods.size() ? number : 0];
}

}  // namespace

std::string_view unreadable_squashfs_compression(uint16_t method) {
  return method_of(method).unpack ? "" : method_of(method).name;
}

std::string unpack_squashfs_block(uint16_t method, std::string_view packed, size_t limit) {
  Unpacked bytes = method_of(method).unpack(packed, limit + 1);
  if (!bytes || bytes->size() > limit) throw FormatError("a block of its file system", "cannot be unpacked");
  return std::move(*bytes);
}

}  // namespace ldwhy
