#pragma once

#include "support/text.hpp"

// The Python packages that others are compiled against, and where their makers keep each flavour.
namespace ldwhy {

// Its binary interface changes with each minor release.
struct Framework {
  std::string_view name;   // On PyPI.
  std::string_view names;  // All that its packages go by, there and in conda.
  std::string_view marks;  // What stands before its release in a plugin's local version or file name.
};

// By any of its names, normalised. Null for another package.
const Framework* find_framework(std::string_view package);

// libtorch_cuda.so for libtorch_cpu.so: the library that only a build for CUDA has beside it. Else empty.
std::string_view gpu_half_of(std::string_view library);

// The part of a local version that tells what a build is for: cpu, cu124, rocm6.2. Empty if there is none.
std::string_view flavour_in(std::string_view local_version);
// That flavour if the release was built in it, and otherwise the nearest that was.
std::string nearest_flavour(std::string_view framework, std::string_view release, std::string_view flavour);

struct MakersIndex {
  Strings options;            // For pip or uv. None if no index is known.
  bool is_for_one_release{};  // Of the host. Whatever it offers fits, so no version need be named.
};
// `host_release` is as short as 2.5.
MakersIndex makers_index(std::string_view package, std::string_view host_release, std::string_view flavour);

// Whether the package refuses to be imported unless its pin of the other is met. With no other, of any.
bool enforces_pin(std::string_view package, std::string_view other);
// The release that protoc names at the head of what it generates, or nothing.
std::string_view runtime_stated_in(std::string_view generated_code);

// Bytes that show an extension to be for releases of a package that it imports at run time.
struct BuildMark {
  std::string_view host;
  std::string_view symbol;   // Only a file that imports this is read.
  std::string_view present;  // Among its constants.
  std::string_view absent;
  std::string_view specifier;
};
// Source: NumPy's import_array(), which looks for numpy._core since 2.0.
inline constexpr BuildMark kNumpyOne{"numpy", "PyCapsule_GetPointer", "module compiled against ABI version",
                                     "numpy._core", "<2"};
// Source: numpy.pxd. Cython 0.29 calls no import_array() unasked, but checks the size of dtype, which shrank.
inline constexpr BuildMark kNumpyOneByCython{kNumpyOne.host, "PyImport_AddModule",
                                             "numpy.core.umath failed to import", kNumpyOne.absent,
                                             kNumpyOne.specifier};

}  // namespace ldwhy
