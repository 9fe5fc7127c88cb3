#pragma once

#include <string>

namespace ldwhy {

// A library that distributions supply, with its package in two families of them.
struct SystemLibrary {
  std::string_view name;
  std::string_view debian;
  std::string_view red_hat;
};

// Source: pkgconf as Debian and Fedora build it. @ stands for the triplet.
inline constexpr std::string_view kPkgConfigFolders =
    "/usr/local/lib/@/pkgconfig:/usr/local/lib64/pkgconfig:/usr/local/lib/pkgconfig:/usr/local/share/"
    "pkgconfig:"
    "/usr/lib/@/pkgconfig:/usr/lib64/pkgconfig:/usr/lib/pkgconfig:/usr/share/pkgconfig";
inline constexpr std::string_view kSystemLibraryFolders = "/lib:/lib64:/lib/@:/usr/lib:/usr/lib64:/usr/lib/@";

// The middle of the name of NVIDIA's wheel that has this part of the CUDA runtime, or nothing.
std::string_view cuda_wheel_with(std::string_view library);
// A build of this Python package that does without the library, or nothing.
std::string build_without(std::string_view package, std::string_view library);

// Null for one that is not well known.
const SystemLibrary* find_system_library(std::string_view name);

}  // namespace ldwhy
