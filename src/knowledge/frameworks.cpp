#include "knowledge/frameworks.hpp"

#include <array>

#include "knowledge/gpu_builds.hpp"

namespace ldwhy {
namespace {

constexpr auto kFrameworks = std::to_array<Framework>({
    {"torch", "torch pytorch libtorch", "pytorch torch pt"},
    {"tensorflow", "tensorflow tensorflow-cpu tensorflow-gpu tensorflow-base", "tensorflow tf"},
    {"paddlepaddle", "paddlepaddle paddlepaddle-gpu", "paddle"},
    {"jaxlib", "jaxlib", "jaxlib"},
});

struct Index {
  std::string_view packages;
  std::string_view option;
  std::string_view address;  // With RELEASE and FLAVOUR.
};
// Source: each project's instructions for installing.
constexpr auto kIndexes = std::to_array<Index>({
    {"torch torchvision torchaudio torchtext", "--extra-index-url",
     "https://download.pytorch.org/whl/FLAVOUR"},
    {"pyg-lib torch-cluster torch-scatter torch-sparse torch-spline-conv", "--find-links",
     "https://data.pyg.org/whl/torch-RELEASE.0+FLAVOUR.html"},
});

// Source: the checks in each package's __init__.py or version.py.
constexpr auto kEnforcedPins = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"jax", "jaxlib"},
    {"numba", "llvmlite numpy"},
    {"pydantic", "pydantic-core"},
});

}  // namespace

bool enforces_pin(std::string_view package, std::string_view other) {
  return std::ranges::any_of(kEnforcedPins, [&](const auto& row) {
    return row.first == package && (other.empty() || has(tokens(row.second), other));
  });
}

std::string_view runtime_stated_in(std::string_view generated_code) {
  constexpr std::string_view kMark = "# Protobuf Python Version:";
  const size_t at = generated_code.find(kMark);
  const auto words = tokens(at == std::string_view::npos ? "" : generated_code.substr(at + kMark.size()));
  return words.empty() ? "" : words[0];
}

const Framework* find_framework(std::string_view package) {
  const auto* found = std::ranges::find_if(
      kFrameworks, [&](const Framework& framework) { return has(tokens(framework.names), package); });
  return found == kFrameworks.end() ? nullptr : found;
}

std::string_view gpu_half_of(std::string_view library) {
  return library == "libtorch_cpu.so" ? "libtorch_cuda.so"
         : library == "torch_cpu.dll" ? "torch_cuda.dll"
                                      : "";
}

std::string_view flavour_in(std::string_view local_version) {
  if (contains(local_version, "cpu")) return "cpu";
  for (const std::string_view kind : {"cu", "rocm"}) {
    const size_t start = local_version.find(kind);
    if (start == std::string_view::npos) continue;
    const size_t end =
        local_version.find_first_not_of(kind == "cu" ? kDigits : ".0123456789", start + kind.size());
    const std::string_view flavour = local_version.substr(start, end - start);
    if (flavour != kind) return flavour;
  }
  return "";
}

std::string nearest_flavour(std::string_view framework, std::string_view release, std::string_view flavour) {
  if (!flavour.starts_with("cu")) return std::string(flavour);
  std::string_view nearest;
  for (const GpuBuild& build : gpu_builds_of(framework)) {
    const std::string_view series = build.release.substr(0, build.release.rfind('.') + 1);
    // A driver that serves one CUDA serves the older ones too.
    if (release.starts_with(series) && (nearest.empty() || build.flavour <= flavour)) nearest = build.flavour;
  }
  return std::string(nearest.empty() ? flavour : nearest);
}

MakersIndex makers_index(std::string_view package, std::string_view host_release, std::string_view flavour) {
  for (const auto& [packages, option, address] : kIndexes) {
    if (flavour.empty() || !has(tokens(packages), package)) continue;
    return {
        {std::string(option), replace_all(replace_all(address, "RELEASE", host_release), "FLAVOUR", flavour)},
        contains(address, "RELEASE")};
  }
  return {};
}

}  // namespace ldwhy
