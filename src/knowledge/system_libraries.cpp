#include "knowledge/system_libraries.hpp"

#include <algorithm>
#include <array>

#include "knowledge/library_names.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the nvidia-* wheels on PyPI. By the start of a link name; the first that matches counts.
constexpr auto kCudaWheels =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"cudart", "cuda-runtime"},
                                                                  {"cublas", "cublas"},
                                                                  {"cudnn", "cudnn"},
                                                                  {"cufft", "cufft"},
                                                                  {"curand", "curand"},
                                                                  {"cusolver", "cusolver"},
                                                                  {"cusparseLt", "cusparselt"},
                                                                  {"cusparse", "cusparse"},
                                                                  {"nccl", "nccl"},
                                                                  {"nvrtc", "cuda-nvrtc"},
                                                                  {"nvJitLink", "nvjitlink"},
                                                                  {"cupti", "cuda-cupti"},
                                                                  {"nvToolsExt", "nvtx"},
                                                                  {"cufile", "cufile"}});

// Source: their pages on PyPI. The packages, the ending of the other build's name, and what that does
// without.
constexpr auto kLighterBuilds = std::to_array<std::array<std::string_view, 3>>({
    {"opencv?python opencv?contrib?python", "-headless", "GL glib-2.0 gthread-2.0 SM ICE X* xcb"},
});

// What slim container images most often lack. Source: the Contents files of Debian 12 and of Fedora.
constexpr auto kLibraries = std::to_array<SystemLibrary>({
    {"libGL.so.1", "libgl1", "mesa-libGL"},
    {"libEGL.so.1", "libegl1", "mesa-libEGL"},
    {"libOpenGL.so.0", "libopengl0", "libglvnd-opengl"},
    {"libGLU.so.1", "libglu1-mesa", "mesa-libGLU"},
    {"libglib-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libgthread-2.0.so.0", "libglib2.0-0", "glib2"},
    {"libSM.so.6", "libsm6", "libSM"},
    {"libICE.so.6", "libice6", "libICE"},
    {"libX11.so.6", "libx11-6", "libX11"},
    {"libXext.so.6", "libxext6", "libXext"},
    {"libXrender.so.1", "libxrender1", "libXrender"},
    {"libxcb.so.1", "libxcb1", "libxcb"},
    {"libgomp.so.1", "libgomp1", "libgomp"},
    {"libgfortran.so.5", "libgfortran5", "libgfortran"},
    {"libatomic.so.1", "libatomic1", "libatomic"},
    {"libstdc++.so.6", "libstdc++6", "libstdc++"},
    {"libgcc_s.so.1", "libgcc-s1", "libgcc"},
    {"libz.so.1", "zlib1g", "zlib"},
    {"libudev.so.1", "libudev1", "systemd-libs"},
    {"libnuma.so.1", "libnuma1", "numactl-libs"},
    {"libibverbs.so.1", "libibverbs1", "libibverbs"},
    {"libsndfile.so.1", "libsndfile1", "libsndfile"},
    {"libOpenCL.so.1", "ocl-icd-libopencl1", "ocl-icd"},
    {"libcrypt.so.1", "libcrypt1", "libxcrypt-compat"},
    {"libpq.so.5", "libpq5", "libpq"},
});

}  // namespace

std::string_view cuda_wheel_with(std::string_view library) {
  for (const auto& [start, wheel] : kCudaWheels) {
    if (link_name(library).starts_with(start)) return wheel;
  }
  return "";
}

std::string build_without(std::string_view package, std::string_view library) {
  for (const auto& [packages, ending, libraries] : kLighterBuilds) {
    if (matches_any_glob(packages, package) && matches_any_glob(libraries, link_name(library)))
      return replace_all(package, "_", "-").append(ending);
  }
  return "";
}

const SystemLibrary* find_system_library(std::string_view name) {
  const auto* found = std::ranges::find(kLibraries, name, &SystemLibrary::name);
  return found == kLibraries.end() ? nullptr : found;
}

}  // namespace ldwhy
