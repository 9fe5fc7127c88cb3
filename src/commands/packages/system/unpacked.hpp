#pragma once

#include "files/unpacker.hpp"
#include "inventory/system/system_package.hpp"

namespace ldwhy {

// A package of dpkg, rpm, apk or pacman, whatever its format was.
struct UnpackedPackage {
  std::string archive;  // As typed.
  SystemPackage record{};
  Members payload{};
  std::string script{};  // What its manager runs once the files are in place.
  bool runs_ldconfig = false;
};

// Throws as open_package does.
UnpackedPackage unpack_system_package(Unpacker& unpacker);

// Makes the links of the script's plain `update-alternatives --install` commands, where none works yet.
void install_alternatives(const Strings& scripts, MemoryTree& files);

// Packages that could all be installed at once, each after those that it requires.
struct InstallableSet {
  std::vector<size_t> installed{};  // Positions among the packages.
  std::vector<size_t> judged{};     // Some of those. Each package is judged in one set.
  std::string architecture{};       // Empty if all are for any.
};
std::vector<InstallableSet> sort_into_sets(const std::vector<UnpackedPackage>& packages);

// The C and C++ runtimes come with the system's release, so any version is held against a package as it is.
inline bool is_runtime_package(std::string_view name) {
  return matches_any_glob("libc6* libstdc++6 libgcc* glibc glibc(* libstdc++ libstdc++(* gcc-libs musl",
                          name);
}

}  // namespace ldwhy
