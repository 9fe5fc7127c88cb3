#include "commands/packages/package_path.hpp"

#include <cerrno>

#include "diagnose/scan_candidates.hpp"
#include "files/archive_reader.hpp"
#include "formats/signatures.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kTarBlock = 512;

std::optional<PackageFormat> format_by_name(std::string_view name) {
  if (name.ends_with(".whl")) return PackageFormat::Wheel;
  if (name.ends_with(".conda")) return PackageFormat::Conda;
  if (name.ends_with(".deb") || name.ends_with(".udeb")) return PackageFormat::Deb;
  if (is_named_like_tar(name)) return PackageFormat::Tarball;
  return std::nullopt;
}

std::optional<PackageFormat> format_of(const FileTree& disk, const std::string& path) {
  const auto head = disk.read_head(path, kTarBlock);
  if (has_elf_magic(*head)) return std::nullopt;
  if (const auto named = format_by_name(path)) return named;
  if (head->starts_with("!<arch>\ndebian-binary")) return PackageFormat::Deb;
  // Whatever is called a library is left to the loader to refuse.
  if (may_be_tar(*head) && !contains(base_name(path), ".so")) return PackageFormat::Tarball;
  return std::nullopt;
}

}  // namespace

std::optional<PackagePath> find_package(const FileTree& disk, const std::string& typed) {
  std::string archive = typed;
  auto status = disk.status(archive);
  while (status.error == ENOTDIR && has_slash(archive)) {
    archive.resize(archive.rfind('/'));
    status = disk.status(archive);
  }
  if (!status || status->kind != FileKind::Regular) return std::nullopt;
  const auto format = format_of(disk, archive);
  if (!format) return std::nullopt;
  return PackagePath{archive, *format, archive != without_trailing_slashes(typed)};
}

}  // namespace ldwhy
