#include "knowledge/system_libraries.hpp"

#include <algorithm>
#include <array>

namespace ldwhy {
namespace {

// What slim container images most often lack.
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

const SystemLibrary* find_system_library(std::string_view name) {
  const auto* found = std::ranges::find(kLibraries, name, &SystemLibrary::name);
  return found == kLibraries.end() ? nullptr : found;
}

}  // namespace ldwhy
