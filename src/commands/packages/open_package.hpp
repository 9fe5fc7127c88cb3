#pragma once

#include <map>

#include "commands/packages/package_path.hpp"
#include "commands/packages/package_tree.hpp"

namespace ldwhy {

// Where a wheel or a conda package goes, as paths of the system's tree.
// If they are empty, it goes into a new prefix that holds nothing else.
struct Destination {
  std::string prefix{};
  std::string site_packages{};
};

// What a Debian package declares and the system lacks. Each is one of a choice, if there is one.
struct AbsentDependencies {
  std::vector<std::string> required;
  std::vector<std::string> optional;
  std::vector<std::string> outdated;  // Of those required: an older release is there.
  std::map<std::string, std::string> owners_of_outdated_files;  // By file name.
};

// A package as it would be once installed. Nothing is written to the system.
struct OpenPackage {
  enum class Kind : uint8_t { Wheel, Conda, Deb, Folder, Root };

  Kind kind = Kind::Wheel;
  std::string archive;                 // As typed.
  std::unique_ptr<PackageTree> files;  // The whole system. A Root replaces it.
  std::string folder{};                // The site-packages folder, the prefix, or `/`.
  std::vector<std::string> members{};  // Its regular files, sorted.
  std::vector<std::string> notes{};    // What was assumed or left out.

  std::vector<std::string> platform_tags{};  // Of a wheel, or a conda package's subdir.
  AbsentDependencies absent{};               // Of a Debian package.
  std::vector<std::string> variables{};      // Of an image, each as NAME=VALUE.
  std::vector<std::string> variants{};       // The architectures that the archive holds images for.
  size_t variant = 0;                        // The one that this is.

  bool goes_into_environment() const { return kind == Kind::Wheel || kind == Kind::Conda; }
};

// These throw FormatError if the package is damaged, and UsageError if it is unreadable, past a limit or
// not for Linux.
// `disk` and `system` must outlive the result.
OpenPackage open_package(const PackagePath& path, const FileTree& disk, const FileTree& system,
                         const Destination& destination = {});
OpenPackage open_wheel(const std::string& typed, const FileTree& system, const Destination& destination = {});
// For --root: a tarball, taken as a root file system whatever it holds.
OpenPackage open_root(const std::string& typed, const FileTree& disk);

}  // namespace ldwhy
