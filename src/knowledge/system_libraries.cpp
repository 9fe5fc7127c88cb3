#include "knowledge/system_libraries.hpp"

#include <algorithm>
#include <array>

#include "knowledge/library_names.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the nvidia-* wheels on PyPI.
constexpr std::string_view kCudaLibraries =
    "cublas* cudart* cudnn* cufft* cufile* cupti* curand* cusolver* cusparse* nccl* nvJitLink* nvrtc* "
    "nvToolsExt*";

// Source: their pages on PyPI. The packages, the ending of the other build's name, and what that does
// without.
constexpr auto kLighterBuilds = std::to_array<std::array<std::string_view, 3>>({
    {"opencv?python opencv?contrib?python", "-headless", "GL glib-2.0 gthread-2.0 SM ICE X* xcb Qt5*"},
});

// What slim container images most often lack, and any distribution has.
constexpr std::string_view kCommonLibraries =
    "libGL.so.1 libEGL.so.1 libOpenGL.so.0 libGLU.so.1 libglib-2.0.so.0 libgthread-2.0.so.0 libSM.so.6 "
    "libICE.so.6 libX11.so.6 libXext.so.6 libXrender.so.1 libxcb.so.1 libgomp.so.1 libgfortran.so.5 "
    "libatomic.so.1 libstdc++.so.6 libgcc_s.so.1 libz.so.1 libudev.so.1 libnuma.so.1 libibverbs.so.1 "
    "libsndfile.so.1 libOpenCL.so.1 libcrypt.so.1 libpq.so.5";

}  // namespace

bool is_cuda_library(std::string_view name) { return matches_any_glob(kCudaLibraries, link_name(name)); }

std::string build_without(std::string_view package, std::string_view library) {
  for (const auto& [packages, ending, libraries] : kLighterBuilds) {
    if (matches_any_glob(packages, package) && matches_any_glob(libraries, link_name(library)))
      return replace_all(package, "_", "-").append(ending);
  }
  return "";
}

bool is_common_system_library(std::string_view name) { return has(tokens(kCommonLibraries), name); }

}  // namespace ldwhy
