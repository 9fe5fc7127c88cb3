#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// What the name of a file or of a folder says.
namespace ldwhy {

// Source: the Filesystem Hierarchy Standard. The first are where code is installed.
inline constexpr std::array kCodeFolders{"/usr", "/lib", "/lib32", "/lib64", "/bin", "/sbin", "/opt"};
inline constexpr std::array kProgramFolders{"/usr/bin",       "/usr/sbin", "/usr/libexec",
                                            "/usr/local/bin", "/bin",      "/sbin"};
inline constexpr std::string_view kDefaultPath = "/usr/local/bin:/usr/bin:/bin";

// By name, ldwhy installs the first four kinds, looks through the next two, and cannot read Other. The rest
// show in a file's bytes, or are folders.
enum class Packing : uint8_t {
  None,
  Wheel,
  Conda,
  SystemPackage,
  Tarball,
  Archive,
  Compressed,
  Other,
  Zip,
  AppImage,
  AppDir,
  PyInstaller,
  ImageFolder
};
Packing packing_of(std::string_view file_name);
// Or any other archive of Java's.
bool is_jar_name(std::string_view file_name);
// Source code, and what compilers make of it that no loader takes. There are tens of thousands of each.
bool is_named_like_source(std::string_view name);

bool may_be_installer(std::string_view file_name);
// libfoo.so and libfoo.so.1.2, but neither ld.so.conf nor the ._libfoo.so that macOS puts into archives.
bool is_named_like_library(std::string_view name);

// /usr, /opt and the like, where installers put what they are given.
bool is_in_system_folder(std::string_view real_path);
// Its files are not on any disk, and some block or never end.
bool is_kernel_view(std::string_view path);
// Whether a word of it is a name of Windows or macOS, as in prebuilds/darwin-arm64.
bool names_foreign_platform(std::string_view text);

}  // namespace ldwhy
