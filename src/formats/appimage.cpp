#include "formats/appimage.hpp"

#include "formats/signatures.hpp"
#include "formats/squashfs.hpp"
#include "support/format.hpp"

namespace ldwhy {

std::optional<AppImageParts> split_appimage(std::string_view bytes) {
  using enum AppImageParts::FileSystem;
  constexpr size_t kIsoSystemArea = 32768;  // Type 1 keeps its runtime there.
  constexpr size_t kLargestRuntime = size_t{16} << 20;
  if (bytes.size() > kIsoSystemArea && bytes.substr(kIsoSystemArea + 1).starts_with("CD001"))
    return {{Iso9660, bytes.substr(0, kIsoSystemArea), bytes}};
  // Runtimes disagree on where they end, and hold the magic numbers themselves.
  const std::string_view start = bytes.substr(0, kLargestRuntime);
  for (size_t at = 0; (at = find_bytes(start, "hsqs", at + 1)) != std::string_view::npos;) {
    if (starts_like_squashfs(bytes.substr(at))) return {{Squash, bytes.substr(0, at), bytes.substr(at)}};
  }
  const size_t at = find_bytes(start, "DWARFS\2");
  if (at == std::string_view::npos) return std::nullopt;
  return {{Dwarfs, bytes.substr(0, at), bytes.substr(at)}};
}

bool is_appimage_file(std::string_view name, std::string_view bytes) {
  return is_appimage(bytes) ||
         (has_elf_magic(bytes) && lowercase(name).ends_with(".appimage") && split_appimage(bytes));
}

Members unpack_appimage(const AppImageParts& parts, Unpacker& unpacker) {
  using enum AppImageParts::FileSystem;
  if (parts.kind == Squash) return unpack_squashfs(parts.file_system, unpacker);
  if (parts.kind == Dwarfs) {
    throw UsageError(format(
        "{}: not examined: ldwhy cannot read DwarFS; unpack it with its option --appimage-extract, and "
        "name the folder that this makes",
        unpacker.file.path));
  }
  ArchiveReader reader(unpacker.file, ArchiveFormat::Iso);
  return unpacker.read_members(reader);
}

}  // namespace ldwhy
