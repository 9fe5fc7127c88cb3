#pragma once

#include <string>

// Libraries that do not come from a distribution, or not only.
namespace ldwhy {

// A requirement that brings exactly this soname: `nvidia-cudnn-cu11>=8,<9` for libcudnn.so.8 under CUDA 11.
// `cuda` is the major release that the user was built for, or 0 if nothing shows it; the newest that has the
// soname is then taken. Empty if no wheel is known.
std::string wheel_with(std::string_view soname, int cuda);
// The same as a match specification of conda-forge: `cudnn>=8,<9`.
std::string conda_package_with(std::string_view soname, int cuda);
// False if both of those are empty, for any release of CUDA.
bool has_known_package(std::string_view soname);
// The one major release of CUDA that has this soname, or 0: 11 for libcublas.so.11 and for libcufft.so.10.
int cuda_release_of(std::string_view soname);

// Who hands out a library that no repository has: "Oracle Instant Client". Empty for any other.
std::string_view vendor_product_with(std::string_view soname);

}  // namespace ldwhy
