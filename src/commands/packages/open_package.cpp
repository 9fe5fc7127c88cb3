#include "commands/packages/open_package.hpp"

#include <set>

#include "commands/packages/bundles/appimage.hpp"
#include "commands/packages/bundles/jar.hpp"
#include "commands/packages/bundles/pyinstaller.hpp"
#include "commands/packages/installer.hpp"
#include "diagnose/scan_candidates.hpp"
#include "files/folder_members.hpp"
#include "findings/facts/packages.hpp"
#include "formats/appimage.hpp"
#include "formats/pyinstaller.hpp"
#include "formats/rpm/header.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "os/native_paths.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

Packing format_of(const FileTree& disk, const std::string& path) {
  constexpr size_t kTarBlock = 512;
  const auto head = disk.read_head(path, kTarBlock).or_empty();
  const std::string_view name = base_name(path);
  if (has_elf_magic(head)) {
    const bool may_be_appimage = is_appimage(head) || lowercase(name).ends_with(".appimage");
    return may_be_appimage && is_appimage_file(name, disk.read(path).or_empty().bytes) ? Packing::AppImage
                                                                                       : Packing::None;
  }
  // Android's packages are zip files.
  if (path.ends_with(".apk") && head.starts_with("PK")) return Packing::None;
  if (const Packing named = packing_of(name); named != Packing::None && named <= Packing::Tarball)
    return named;
  if (head.starts_with("!<arch>\ndebian-binary") || has_rpm_magic(head)) return Packing::SystemPackage;
  // Python's own zips need what they require, which only an installer would bring.
  const bool is_zip = head.starts_with("PK\3\4") && !is_shared_library_name(name) &&
                      !matches_any_glob("*.egg *.pex *.pyz", name);
  if (is_zip || is_jar_name(name)) return Packing::Zip;
  // Whatever is called a library is left to the loader to refuse.
  return may_be_tar(head) && !contains(name, ".so") ? Packing::Tarball : Packing::None;
}

bool holds_loader(const Members& members, const std::string& top) {
  return std::ranges::any_of(members, [&](const Member& member) {
    const std::string_view name = base_name(member.name);
    const bool is_loader = (name.starts_with("ld") && is_part_of_c_library(name)) || name == "ld.so.1";
    return is_loader && (member.name.starts_with(top + "lib") || member.name.starts_with(top + "usr/lib"));
  });
}

// "rootfs/" if a root file system was packed together with its folder.
std::string wrapping_folder(const Members& members) {
  std::set<std::string_view> tops;
  for (const Member& member : members) tops.insert(split(member.name, "/")[0]);
  tops.erase(".");
  if (tops.size() != 1 || holds_loader(members, "")) return "";
  const std::string top = std::string(*tops.begin()) + '/';
  return holds_loader(members, top) ? top : "";
}

// A root without a loader is broken or static. A program's release has much the same folders, and more.
bool is_root_file_system(const Members& members) {
  if (holds_loader(members, wrapping_folder(members))) return true;
  bool has_system_folder = false;
  for (const Member& member : members) {
    const std::string_view top = split(member.name, "/")[0];
    if (top == "include" || top == "share" || top.starts_with("README") || top.starts_with("LICEN"))
      return false;
    for (const std::string_view folder : {"bin", "sbin", "usr", "etc", "opt", "app", "dev", "proc"}) {
      has_system_folder |= top == folder && (member.name != top || member.kind != MemberKind::File);
    }
  }
  return has_system_folder;
}

OpenPackage install_root(const Unpacker& unpacker, Tarball& tarball, const FileTree& disk, size_t variant) {
  Installer installer(unpacker, OpenPackage::Kind::Root, disk, "/");
  installer.package.variant = variant;
  if (tarball.folder || is_image(tarball)) {
    install_image(tarball, installer);
  } else {
    const std::string top = wrapping_folder(tarball.members);
    for (Member& member : tarball.members) {
      if (!member.name.starts_with(top)) continue;
      if (member.kind == MemberKind::HardLink) member.target.erase(0, top.size());
      installer.place(member, "/", '/' + member.name.substr(top.size()));
    }
  }
  return installer.finish();
}

OpenPackage open_image_folder(const std::string& typed, const FileTree& disk, size_t variant) {
  FolderMembers folder(disk, typed);
  const ArchiveFile file(typed, folder.bytes);
  Unpacker unpacker(file);
  Tarball layout(unpacker, std::move(folder.members));
  return install_root(unpacker, layout, disk, variant);
}

OpenPackage open_tarball(Unpacker& unpacker, const PackagePath& path, const FileTree& disk,
                         const FileTree& system, const Destination& destination) {
  Tarball tarball(unpacker);
  // What was taken for layers are archives of its own, and their bytes are wanted.
  if (!tarball.layers.empty() && !is_image(tarball) && !is_root_file_system(tarball.members)) {
    Unpacker afresh(unpacker.file);
    tarball = Tarball(afresh, false);
  }
  if (find_member(tarball.members, "info/index.json"))
    return install_conda(unpacker, tarball.members, system, destination);
  if (is_image(tarball) || is_root_file_system(tarball.members))
    return install_root(unpacker, tarball, disk, path.variant);
  Installer installer(unpacker, OpenPackage::Kind::Folder, system, Destination().prefix);
  installer.package.notes.push_back(fact::is_no_root(path.archive));
  installer.place_within(tarball.members);
  return installer.finish();
}

OpenPackage open_for_any_system(const PackagePath& path, const FileTree& disk, const FileTree& system,
                                const Destination& destination) {
  if (path.format == Packing::SystemPackage)
    return open_system_package(path.archive, system, destination.may_stand_in);
  if (path.format == Packing::ImageFolder) return open_image_folder(path.archive, disk, path.variant);
  if (path.format == Packing::AppDir) return open_appdir(path.archive, disk, system);
  const ArchiveFile file(path.archive);
  Unpacker unpacker(file);
  OpenPackage package = [&] {
    switch (path.format) {
      case Packing::Wheel: return open_wheel(unpacker, system, destination);
      case Packing::Conda: return open_conda_zip(unpacker, system, destination);
      case Packing::Zip: return open_zip(unpacker, path, disk, system);
      case Packing::PyInstaller: return open_pyinstaller_program(unpacker, disk, system);
      case Packing::AppImage: return open_appimage(unpacker, disk, system);
      default: return open_tarball(unpacker, path, disk, system, destination);
    }
  }();
  // In a whole system they are too many, and lie as data.
  if (package.kind != OpenPackage::Kind::Root && package.kind != OpenPackage::Kind::Jar)
    unpack_jars(unpacker, package);
  return package;
}

}  // namespace

std::optional<PackagePath> find_package(const FileTree& disk, const std::string& typed) {
  const std::string path = from_native_path(typed);
  std::string archive = path;
  auto status = disk.status(archive);
  // The path goes on through a file, or through an image's folder, which has no such entry.
  while ((status.error == ENOENT || status.error == ENOTDIR) && has_slash(archive)) {
    archive.resize(archive.rfind('/'));
    status = disk.status(archive);
  }
  if (!status || status->kind == FileKind::Special) return std::nullopt;
  const auto marks_image = [&](const char* name) {
    return disk.exists(join_path(archive, name)) && marks_image_layout(disk, join_path(archive, name));
  };
  Packing packing = status->kind == FileKind::Regular                           ? format_of(disk, archive)
                    : marks_image("oci-layout") || marks_image("manifest.json") ? Packing::ImageFolder
                                                                                : Packing::None;
  // By itself it is a program, to be judged as one.
  if (packing == Packing::None && status->kind == FileKind::Regular &&
      archive != without_trailing_slashes(path) &&
      pyinstaller_layout(disk.read(archive).or_empty().bytes)
          .value_or(PyInstallerLayout{false})
          .carries_libraries)
    packing = Packing::PyInstaller;
  if (packing == Packing::None) return std::nullopt;
  if (packing == Packing::ImageFolder) archive = std::string(without_trailing_slashes(archive));
  return PackagePath{to_native_path(archive), packing, archive != without_trailing_slashes(path)};
}

std::optional<PackagePath> find_appdir(const FileTree& disk, const std::string& typed) {
  const std::string path(without_trailing_slashes(from_native_path(typed)));
  for (std::string folder = path; !folder.empty(); folder.resize(has_slash(folder) ? folder.rfind('/') : 0)) {
    if (is_appdir(disk, folder)) {
      if (contains(path.substr(folder.size()), "/..")) break;
      return PackagePath{to_native_path(folder), Packing::AppDir, folder != path};
    }
  }
  return std::nullopt;
}

OpenPackage open_package(const PackagePath& path, const FileTree& disk, const FileTree& system,
                         const Destination& destination) {
  OpenPackage package = open_for_any_system(path, disk, system, destination);
  const auto& tags = package.platform_tags;
  const auto suits_linux = [](const std::string& tag) { return tag == "any" || contains(tag, "linux"); };
  const bool is_for_windows = std::ranges::any_of(tags, is_windows_platform);
  const bool is_for_linux = std::ranges::any_of(tags, suits_linux);
  if (tags.empty() || has(tags, "any")) return package;
  if (!is_for_linux && !is_for_windows) {
    throw UsageError(
        format("{}: not examined: it is for {}, and ldwhy judges only code for Linux and Windows",
               package.archive, list_of(tags)));
  }
  if (destination.is_windows && !(*destination.is_windows ? is_for_windows : is_for_linux)) {
    throw UsageError(format("{}: not examined: it is for {}, and --python names a Python for {}",
                            package.archive, list_of(tags), *destination.is_windows ? "Windows" : "Linux"));
  }
  return package;
}

OpenPackage open_root(const PackagePath& path, const FileTree& disk) {
  if (path.format == Packing::ImageFolder) return open_image_folder(path.archive, disk, 0);
  const ArchiveFile file(path.archive);
  Unpacker unpacker(file);
  Tarball tarball(unpacker);
  return install_root(unpacker, tarball, disk, 0);
}

}  // namespace ldwhy
