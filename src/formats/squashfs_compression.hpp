#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// `method` is the number in a superblock.
namespace ldwhy {

// Its name, or nothing if it can be read.
std::string_view unreadable_squashfs_compression(uint16_t method);
// Throws FormatError if the block is malformed, or unpacks to more than `limit` bytes.
std::string unpack_squashfs_block(uint16_t method, std::string_view packed, size_t limit);

}  // namespace ldwhy
