#pragma once

#include "commands/packages/package_tree.hpp"
#include "commands/packages/stand_in.hpp"
#include "findings/fact.hpp"
#include "knowledge/file_names.hpp"

namespace ldwhy {

// A path that the user typed, which is a package or lies in one. That is always on this machine's disk.
struct PackagePath {
  std::string archive;  // As typed.
  // A tarball shows only when it is read whether it is a conda package, an image or something else.
  Packing format = Packing::Tarball;
  bool names_member = false;
  size_t variant = 0;    // Which of an image's architectures; this machine's comes first.
  bool is_named = true;  // By the user, and not met by a scan.
};

// Of a wheel's platform tag or a conda package's subdir.
inline bool is_windows_platform(std::string_view tag) { return tag.starts_with("win"); }

// For `a.whl`, and for `a.whl/pkg/ext.so`, which names a file in it.
std::optional<PackagePath> find_package(const FileTree& disk, const std::string& typed);
// For an unpacked AppImage, and for a path that leads through one.
std::optional<PackagePath> find_appdir(const FileTree& disk, const std::string& typed);

// Where a package goes. The paths, of the system's tree, are for a wheel or a conda package.
struct Destination {
  std::string prefix = "/(prefix)";  // A new one, which holds nothing else.
  std::string site_packages{};       // Empty for the usual one of the package's own release of Python.
  bool may_stand_in = false;         // A package for another kind of system gets a stand-in for that instead.
  std::optional<bool> is_windows{};  // Of the environment that the user has named.
};

class Installation;
struct AppImage;

// In the tree it is a folder, with only the files that may hold native code.
struct Jar {
  std::string folder;
  Strings natives{};  // For any system.
  bool is_named = false;
  bool has_fellows = false;  // Jars of its artifact for other kinds of Linux lie beside it.
};

// The release of glibc below which a package's installer refuses it.
struct GlibcBound {
  uint64_t minor = 0;         // 0 if there is none.
  std::string declared_by{};  // "the tag manylinux_2_28_x86_64"
};

// A package as it would be once installed. Nothing is written to the system.
struct OpenPackage {
  enum class Kind : uint8_t { Wheel, Conda, SystemPackage, Folder, Root, Zip, Jar, AppImage, PyInstaller };

  Kind kind = Kind::Wheel;
  std::string archive;                 // As typed.
  std::shared_ptr<PackageTree> files;  // The whole system. A Root replaces it.
  std::string folder{};                // The site-packages folder, the prefix, or `/`.
  Strings members{};                   // Its regular files, sorted.
  Facts notes{};                       // What was assumed or left out.

  Strings requirements{};      // The archives of the wheels or conda packages that were installed with it.
  Strings platform_tags{};     // Of a wheel, or a conda package's subdir.
  Strings interpreter_tags{};  // Of a wheel: "cp39-abi3".
  GlibcBound least_glibc{};    // Of a wheel, a conda or a system package.
  std::shared_ptr<const Installation> installation{};  // Of a system package, and those that share its tree.
  Strings variables{};                                 // Of an image, each as NAME=VALUE.
  std::string entry_point{};                           // Of an image: the program that it starts.
  Strings variants{};                                  // The architectures that the archive holds images for.
  size_t variant = 0;                                  // The one that this is.
  std::optional<StandIn> stand_in{};  // What it lies on, if not on the system that it was opened for.

  std::shared_ptr<AppImage> appimage{};
  std::vector<Jar> jars{};  // Itself, or those in it. Their native code is not among `members`.

  bool goes_into_environment() const { return kind == Kind::Wheel || kind == Kind::Conda; }
};

// These throw FormatError if the package is damaged, and UsageError if it is unreadable, past a limit or
// for neither Linux nor Windows.
// `disk` and `system` must outlive the result.
OpenPackage open_package(const PackagePath& path, const FileTree& disk, const FileTree& system,
                         const Destination& destination = {});
// For --root: an image's folder, or a tarball, which is taken as a root file system whatever it holds.
OpenPackage open_root(const PackagePath& path, const FileTree& disk);

}  // namespace ldwhy
