#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "commands/packages/package_tree.hpp"
#include "loader/target_system.hpp"

// The system that a package for another architecture or C library is judged on.
namespace ldwhy {

struct StandIn {
  std::string label;    // The tag or architecture, as the package spells it.
  std::string machine;  // As Binary::machine has it.
  Libc libc = Libc::Glibc;
  uint64_t glibc_minor = 0;  // The least that the package asks for, or 0.
  std::string release{};     // Of the C library.
  Strings libraries{};       // The sonames that it has besides the C library's.
};

// Each is absent if the package is for `system`, or for a machine that ldwhy has no stand-in for.
// `linked` is the C library that the wheel's files show, for a tag that names none.
std::optional<StandIn> stand_in_for_wheel(const Strings& tags, std::optional<Libc> linked,
                                          const FileTree& system);
std::optional<StandIn> stand_in_for_conda(std::string_view subdir, uint64_t glibc_minor,
                                          const FileTree& system);
std::optional<StandIn> stand_in_for_deb(std::string_view architecture, uint64_t glibc_minor,
                                        const FileTree& system);

// For rpm, apk and pacman, whose systems keep libraries in other places. `architecture` is empty for any, and
// `is_at_home` says that `system` is run by the package's own manager.
std::optional<StandIn> stand_in_for_distribution(std::string_view architecture, Libc libc,
                                                 uint64_t glibc_minor, bool is_at_home,
                                                 const FileTree& system);

// The N of a release or a bound such as "2.N-1" or ">=2.N,<3". 0 for anything else.
uint64_t glibc_minor_in(std::string_view text);
// Of a file's bytes, where they show it.
std::optional<Libc> libc_of(const FileContent& file);

// A root file system whose libraries have the exports of real ones, and no code. `disk` must outlive it.
std::unique_ptr<PackageTree> build_stand_in(const StandIn& stand_in, const FileTree& disk);
// Whether a path of that tree, or of one above it, is such a library.
bool is_stand_in_library(const PackageTree& files, const std::string& path);

}  // namespace ldwhy
