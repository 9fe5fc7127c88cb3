#include "knowledge/file_names.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace

// Source: the names that each format's own tools give.
Packing packing_of(std::string_view name) {
  if (name.starts_with("._")) return Packing::None;
  if (name.ends_with(".whl")) return Packing::Wheel;
  if (name.ends_with(".conda")) return Packing::Conda;
  if (has_ending(name, {".deb", ".udeb", ".rpm", ".apk", ".pkg.tar", ".pkg.tar.zst", ".pkg.tar.xz",
                        ".pkg.tar.gz", ".pkg.tar.bz2"}))
    return Packing::SystemPackage;
  if ((contains(name, ".pkg.tar") && !name.ends_with(".sig")) ||
      has_ending(name, {".snap", ".flatpak", ".squashfs", ".sif", ".rar", ".tar.lz", ".tar.lz4", ".tar.lzma",
                        ".tar.Z"}))
    return Packing::Other;
  if (has_ending(name, {".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tbz2", ".tar.xz", ".txz", ".tar.zst",
                        ".tzst", ".gem", ".crate"}))
    return Packing::Tarball;
  if (has_ending(name, {".zip", ".jar", ".war", ".ear", ".aar", ".jmod", ".egg", ".pex", ".pyz", ".nupkg",
                        ".vsix", ".7z", ".cpio"}))
    return Packing::Archive;
  if (!has_ending(name, {".gz", ".xz", ".bz2", ".zst"})) return Packing::None;
  const bool is_library = name.starts_with("lib") && is_named_like_library(name.substr(0, name.rfind('.')));
  return is_library ? Packing::Other : Packing::Compressed;
}

bool is_jar_name(std::string_view name) {
  return !name.starts_with("._") && has_ending(name, {".jar", ".war", ".ear", ".aar", ".jmod"});
}

bool is_named_like_source(std::string_view name) {
  static const NameSet kEndings{"c",   "cc",  "cmake", "cpp", "cu",  "cuh", "f90", "h",
                                "hh",  "hpp", "hxx",   "o",   "pc",  "ph",  "pl",  "pm",
                                "ppu", "pxd", "py",    "pyc", "pyi", "pyx", "tcl"};
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos && kEndings.contains(name.substr(dot + 1));
}

bool may_be_installer(std::string_view name) {
  return !has(name, '.') || has_ending(name, {".sh", ".bash", ".run", ".bin", ".bsx", ".shar", ".installer"});
}

bool is_named_like_library(std::string_view name) {
  const size_t last_letter = name.find_last_not_of("0123456789.");
  if (last_letter == std::string_view::npos || name.starts_with('.')) return false;
  const std::string_view release = name.substr(last_letter + 1);
  return name.substr(0, last_letter + 1).ends_with(".so") && (release.empty() || release.starts_with('.'));
}

bool is_in_system_folder(std::string_view real_path) {
  constexpr std::array kOthers{"/boot", "/etc", "/nix", "/snap", "/var/lib", "/var/cache"};
  const auto holds_it = [&](const char* folder) { return is_within(real_path, folder); };
  return std::ranges::any_of(kCodeFolders, holds_it) || std::ranges::any_of(kOthers, holds_it);
}

bool is_kernel_view(std::string_view path) { return is_within(path, "/proc") || is_within(path, "/sys"); }

// Source: Python's sys.platform, Node's process.platform, and compilers' triplets.
bool names_foreign_platform(std::string_view text) {
  constexpr std::array kNames{"win",    "win32", "win64", "windows", "mingw", "mingw32", "msvc",
                              "darwin", "mac",   "macos", "macosx",  "osx",   "ios"};
  const std::string lower = lowercase(text);
  return std::ranges::any_of(tokens(lower, "/-_."), [&](std::string_view word) { return has(kNames, word); });
}

}  // namespace ldwhy
