#pragma once

#include "files/unpacker.hpp"

namespace ldwhy {

// An AppImage is a program, its runtime, which mounts the file system that follows it and starts AppRun
// there.
struct AppImageParts {
  enum class FileSystem : uint8_t { Squash, Iso9660, Dwarfs };

  FileSystem kind = FileSystem::Squash;
  std::string_view runtime;
  std::string_view file_system;
};

// Nothing if no file system follows.
std::optional<AppImageParts> split_appimage(std::string_view bytes);
// By its mark, or by its name and its parts: emulators refuse the mark, so some builds wipe it.
bool is_appimage_file(std::string_view name, std::string_view bytes);
// Throws as unpack_squashfs does.
Members unpack_appimage(const AppImageParts& parts, Unpacker& unpacker);

}  // namespace ldwhy
