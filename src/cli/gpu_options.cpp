#include "cli/gpu_options.hpp"

#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

Gpu gpu_named(std::string_view typed) {
  const auto capability = parse_capability(typed.substr(0, lowercase(typed).find("+ptx")));
  // One that is newer than the table follows the same rules, but 12.8 is a release of CUDA.
  const bool is_newer = capability > gpu_architectures().back().capability &&
                        !has(cuda_releases(), typed, &CudaRelease::release);
  if (capability && (find_gpu_architecture(*capability) || is_newer)) return {*capability};
  if (const auto of_product = capability_of_product(typed)) return {*of_product, std::string(typed)};
  if (starts_with_any(lowercase(typed), {"gfx", "mi", "radeon"}))
    throw UsageError(
        format("--gpu {}: only NVIDIA's GPUs are judged; ldwhy needs lists a file's AMD targets", typed));
  throw UsageError(
      format("--gpu {}: not a GPU that ldwhy knows, or the name of several; give its compute capability, "
             "such as 8.6, which "
             "nvidia-smi --query-gpu=compute_cap --format=csv prints",
             typed));
}

std::string driver_named(std::string_view typed) {
  // As in R535, 535-server and "CUDA 12.2".
  const std::string lower = lowercase(typed);
  const size_t start = std::min(lower.find_first_of(kDigits), lower.size());
  std::string release = lower.substr(start, lower.find('-', start) - start);
  const bool has_known_start =
      has(std::array{"", "r", "cuda"}, trim(std::string_view(lower).substr(0, start)));
  if (has_known_start && is_driver_release(release)) return release;
  // Windows' Device Manager shows 551.61 as 31.0.15.5161.
  if (matches_glob("[23][0-9].*.1[3-9].[0-9][0-9][0-9][0-9]", typed))
    return replace_all(typed.substr(typed.size() - 6), ".", "").insert(3, ".");
  // The other number at the top of nvidia-smi.
  for (const CudaRelease& cuda : cuda_releases()) {
    if (has_known_start && cuda.release == release) return std::string(cuda.driver);
  }
  throw UsageError(
      format("--driver {}: expected the Driver Version that nvidia-smi prints, such as 535.104.05, or its "
             "CUDA Version, such as 12.2",
             typed));
}

}  // namespace

GpuSettings gpu_settings(const Options& options) {
  GpuSettings settings;
  for (const std::string& typed : options.gpus) {
    const auto names = tokens(typed, ",;\n");
    if (names.empty()) throw UsageError("--gpu: expected a compute capability or a product's name");
    for (const std::string_view name : names) add_once(settings.gpus, gpu_named(trim(name)));
  }
  if (!options.driver.empty()) settings.driver = driver_named(trim(options.driver));
  return settings;
}

}  // namespace ldwhy
