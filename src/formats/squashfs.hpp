#pragma once

#include "files/unpacker.hpp"

// SquashFS 4.0, the file system in an AppImage.
namespace ldwhy {

// Whether a superblock lies here.
bool starts_like_squashfs(std::string_view bytes);

// Every file, folder and link, under the unpacker's limits. Throws FormatError for damage, and UsageError
// past a limit or for a compression that cannot be read.
Members unpack_squashfs(std::string_view image, Unpacker& unpacker);

}  // namespace ldwhy
