#include "diagnose/gpu/code.hpp"

#include <set>

#include "diagnose/gpu/fit.hpp"
#include "diagnose/installing.hpp"
#include "formats/gpu/hip_bundles.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"

namespace ldwhy {
namespace {

// Also under a wheel's hashed name: 11 for libcudart-d0da41ae.so.11.0.
unsigned release_of_runtime(std::string_view name) {
  if (is_dll_name(name))
    return library_stem(name) == "cudart" ? static_cast<unsigned>(cuda_release_of(name)) : 0;
  const size_t at = name.find(".so.");
  if (at == std::string_view::npos || library_stem(name) != "cudart") return 0;
  return static_cast<unsigned>(parse_number(split(name.substr(at + 4), ".")[0]).value_or(0));
}

unsigned release_by_names(const Binary& binary) {
  unsigned release = release_of_runtime(binary.own_name());
  for (const std::string_view need : binary.needs()) release = std::max(release, release_of_runtime(need));
  return release != 0 ? release : static_cast<unsigned>(cuda_release_used_by(&binary));
}

GpuCode::Build build_of(std::span<const CudaEntry> container) {
  GpuCode::Build build;
  for (const CudaEntry& entry : container)
    build[entry.target] = entry.target.is_ptx() ? entry.version : GpuCode::PtxVersion();
  return build;
}

void read_containers(std::string_view section, GpuCode& code) {
  // A library may hold cubins of older toolkits too. Of the newest kind, the smallest is cheapest to read.
  std::optional<CudaEntry> witness;
  GpuCode::PtxVersion newest_ptx;
  for_each_cuda_container(section, [&](std::span<const CudaEntry> container) {
    for (const CudaEntry& entry : container) {
      ++code.entries[entry.target];
      if (entry.target.is_ptx()) {
        newest_ptx = std::max(newest_ptx, entry.version);
      } else if (!witness ||
                 std::tie(entry.version, witness->size) > std::tie(witness->version, entry.size)) {
        witness = entry;
      }
    }
    if (has_kernels(container)) ++code.builds[build_of(container)];
  });
  // The runtime is linked in statically, unless the file asks for another way.
  if (code.cuda == 0) code.cuda = std::max(witness ? toolkit_of_cubin(*witness) : 0, cuda_of_ptx(newest_ptx));
}

// Code that was compiled with -rdc keeps its PTX among the inputs of the device link, which the driver
// repeats for a GPU that the result does not fit. That takes PTX for every input.
void add_relocatable_ptx(std::string_view section, GpuCode& code) {
  std::optional<GpuCode::Build> common;
  for_each_cuda_container(section, [&](std::span<const CudaEntry> container) {
    const GpuCode::Build build = build_of(container);
    if (!common) common = build;
    std::erase_if(*common, [&](const auto& entry) { return !build.contains(entry.first); });
  });
  if (!common) return;
  GpuCode::Build linked = *common;
  std::erase_if(linked, [](const auto& entry) { return entry.first.is_ptx(); });
  if (auto node = code.builds.extract(linked)) code.builds[*common] += node.mapped();
}

}  // namespace

std::vector<CudaTarget> GpuCode::targets() const {
  std::set<CudaTarget> all;
  for (const auto& [build, count] : builds) {
    for (const auto& [target, version] : build) all.insert(target);
  }
  return {all.begin(), all.end()};
}

GpuCode gpu_code_of(const Binary& binary) {
  GpuCode code;
  if (!binary.is_meant_to_be_loaded()) return code;
  code.cuda = release_by_names(binary);
  code.is_for_windows = binary.is_for_windows();
  // A PE file keeps eight letters of a section's name.
  const auto section = [&](std::string_view name) {
    return binary.section(code.is_for_windows ? name.substr(0, 8) : name);
  };
  try {
    read_containers(section(".nv_fatbin"), code);
    if (!code.builds.empty()) add_relocatable_ptx(section("__nv_relfatbin"), code);
    code.amd_targets = hip_targets_in(section(".hip_fatbin"));
    if (code.entries.empty() && !binary.machine().empty() && binary.section(".text").empty() &&
        contains(binary.bytes(), kCudaContainerStart))
      code.damage = "no section says where its CUDA containers lie";
  } catch (const FormatError& error) {
    code.damage = error.what();
  }
  return code;
}

}  // namespace ldwhy
