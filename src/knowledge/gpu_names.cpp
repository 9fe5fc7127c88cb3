#include "knowledge/gpu_names.hpp"

#include <array>

#include "knowledge/gpus.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the names on PyPI. # stands for the major release.
constexpr std::string_view kBuildNames = "cupy-cuda#x jax-cuda#-plugin jax-cuda#-pjrt *-cu#";

// Structured sparsity, direct storage, and work that spans several GPUs.
constexpr std::string_view kOptionalLibraries =
    "libcusparseLt* cusparseLt*.dll libcufile* *nvshmem* libnccl* _nccl_ep.*";

// The first row for a library counts. Each API has one prefix.
constexpr auto kDriverSymbols = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"libcuda.so*", "cu[A-Z]* cudbg*"},
    {"libnvidia-ml.so*", "nvml*"},
    {"libnvcuvid.so*", "cuvid*"},
    {"libnvoptix.so*", "optix*"},
    {"libnvidia-*", "Nv* nv*"},
});

}  // namespace

bool is_symbol_of_driver(std::string_view library, std::string_view symbol) {
  const auto* row = std::ranges::find_if(
      kDriverSymbols, [&](const auto& one) { return matches_glob(one.first, base_name(library)); });
  return row != kDriverSymbols.end() && matches_any_glob(row->second, symbol);
}

std::optional<unsigned> parse_capability(std::string_view text) {
  std::string word = lowercase(trim(text));
  for (const std::string_view start : {"sm_", "sm", "compute_"}) {
    if (word.starts_with(start)) word.erase(0, start.size());
  }
  // A GPU that takes 90a is a 9.0.
  if (word.ends_with('a') || word.ends_with('f')) word.pop_back();
  if (matches_any_glob("[1-9].[0-9] [1-9][0-9].[0-9]", word)) word.erase(word.size() - 2, 1);
  if (!matches_any_glob("[2-9][0-9] [12][0-9][0-9]", word)) return std::nullopt;
  return static_cast<unsigned>(parse_number(word).value_or(0));
}

std::string capability_text(unsigned capability) {
  return std::to_string(capability / 10) + '.' + std::to_string(capability % 10);
}

bool is_driver_release(std::string_view text) {
  const auto numbers = split(text, ".");
  return matches_any_glob("[3-9][0-9][0-9] 1[0-9][0-9][0-9]", numbers[0]) && numbers.size() <= 3 &&
         std::ranges::all_of(numbers,
                             [](std::string_view number) { return parse_number(number).has_value(); });
}

bool is_older_driver(std::string_view driver, std::string_view other) {
  if (driver.empty() || other.empty()) return !other.empty();
  const auto left = split(driver, ".");
  const auto right = split(other, ".");
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (parse_number(left[i]) != parse_number(right[i]))
      return parse_number(left[i]) < parse_number(right[i]);
  }
  return false;
}

std::string_view oldest_driver_of_gpu(unsigned capability) {
  const GpuArchitecture* architecture = find_gpu_architecture(capability);
  const auto releases = cuda_releases();
  const auto first =
      std::ranges::find(releases, architecture ? architecture->first_cuda : "", &CudaRelease::release);
  return first == releases.end() ? "" : first->driver;
}

std::string_view newest_cuda_of_driver(std::string_view driver) {
  std::string_view newest;
  for (const CudaRelease& release : cuda_releases()) {
    if (!is_older_driver(driver, release.driver)) newest = release.release;
  }
  return newest;
}

unsigned major_of_cuda(std::string_view release) {
  return static_cast<unsigned>(parse_number(split(release, ".")[0]).value_or(0));
}

std::string package_for_cuda(std::string_view package, unsigned major) {
  for (const std::string_view name : tokens(kBuildNames)) {
    if (!matches_glob(replace_all(name, "#", "1[0-9]"), package)) continue;
    const size_t after = name.size() - name.find('#') - 1;
    return std::string(package).replace(package.size() - after - 2, 2, std::to_string(major));
  }
  return "";
}

bool is_optional_gpu_library(std::string_view file_name) {
  return matches_any_glob(kOptionalLibraries, file_name);
}

}  // namespace ldwhy
