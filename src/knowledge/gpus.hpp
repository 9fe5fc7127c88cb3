#pragma once

#include <optional>
#include <span>
#include <string_view>

// NVIDIA's GPUs, toolkits and drivers. A capability is a number as in sm_86: 86 for 8.6, 120 for 12.0.
namespace ldwhy {

struct GpuArchitecture {
  unsigned capability = 0;
  std::string_view generation;  // "Ampere".
  std::string_view examples;    // The best-known products, for a table: "A10, RTX 3090".
  std::string_view first_cuda;  // The first toolkit that compiles for it: "11.1".
  std::string_view last_cuda;   // Empty while the newest still does.
  bool is_tegra = false;
};

// In the order of their capabilities.
std::span<const GpuArchitecture> gpu_architectures();
// Null for one that is not known, which may be a newer one.
const GpuArchitecture* find_gpu_architecture(unsigned capability);
// By a name as people type it or the driver prints it: "a100", "RTX 4090", "NVIDIA H100 80GB HBM3".
std::optional<unsigned> capability_of_product(std::string_view name);

struct CudaRelease {
  std::string_view release;  // "12.4".
  std::string_view ptx;      // The newest ISA that it writes and its driver compiles: "8.4".
  std::string_view driver;   // The branch that came with it: "550".
};

// Oldest first.
std::span<const CudaRelease> cuda_releases();
// The oldest driver that serves every runtime of a major release: "450.80.02" for 11. Empty if unknown.
std::string_view oldest_driver_for(unsigned cuda_major, bool is_windows);

}  // namespace ldwhy
