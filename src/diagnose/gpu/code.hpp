#pragma once

#include <map>

#include "formats/binary.hpp"
#include "formats/gpu/cuda_containers.hpp"

namespace ldwhy {

// What one file holds for GPUs, and what it asks of their driver.
struct GpuCode {
  using PtxVersion = std::pair<unsigned, unsigned>;
  // The targets of one container. PTX has the version of its ISA.
  using Build = std::map<CudaTarget, PtxVersion>;

  std::map<Build, size_t> builds{};        // How many containers with kernels have each.
  std::map<CudaTarget, size_t> entries{};  // How many there are in all containers, as cuobjdump counts.
  unsigned cuda = 0;                       // The major release of its runtime or toolkit; 0 for none.
  Strings amd_targets{};
  std::string damage{};  // Why the rest is not to be trusted.
  bool is_for_windows = false;

  bool is_of_cuda() const { return !builds.empty() || cuda != 0; }
  // Those of the containers with kernels, cubins first.
  std::vector<CudaTarget> targets() const;
};

GpuCode gpu_code_of(const Binary& binary);

}  // namespace ldwhy
