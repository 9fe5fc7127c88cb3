#pragma once

#include <optional>

#include "files/file_tree.hpp"

// Which of the paths that a user types are packages. They are always on this machine's disk.
namespace ldwhy {

// A tarball shows only when it is read whether it is a conda package, an image or something else.
enum class PackageFormat : uint8_t { Wheel, Conda, Deb, Tarball };

struct PackagePath {
  std::string archive;  // As typed.
  PackageFormat format = PackageFormat::Tarball;
  bool names_member = false;
  size_t variant = 0;  // Which of an image's architectures; this machine's comes first.
};

// For `a.whl`, and for `a.whl/pkg/ext.so`, which names a file in it.
std::optional<PackagePath> find_package(const FileTree& disk, const std::string& typed);

}  // namespace ldwhy
