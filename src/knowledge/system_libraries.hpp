#pragma once

#include <string>

namespace ldwhy {

// Source: pkgconf as Debian and Fedora build it. @ stands for the triplet.
inline constexpr std::string_view kPkgConfigFolders =
    "/usr/local/lib/@/pkgconfig:/usr/local/lib64/pkgconfig:/usr/local/lib/pkgconfig:/usr/local/share/"
    "pkgconfig:"
    "/usr/lib/@/pkgconfig:/usr/lib64/pkgconfig:/usr/lib/pkgconfig:/usr/share/pkgconfig";
inline constexpr std::string_view kSystemLibraryFolders = "/lib:/lib64:/lib/@:/usr/lib:/usr/lib64:/usr/lib/@";

// A part of the CUDA toolkit or one of its companions, and not of the driver.
bool is_cuda_library(std::string_view name);
// A build of this Python package that does without the library, or nothing.
std::string build_without(std::string_view package, std::string_view library);

// One that packages take from the system, rather than from each other.
bool is_common_system_library(std::string_view name);

}  // namespace ldwhy
