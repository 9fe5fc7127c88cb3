#include "diagnose/gpu/fit.hpp"

#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

unsigned major_of(unsigned capability) { return capability / 10; }

bool is_tegra(unsigned capability) {
  const GpuArchitecture* architecture = find_gpu_architecture(capability);
  return architecture && architecture->is_tegra;
}

// It is for several generations, and so no special case that the host picks for one.
bool is_general(const GpuCode::Build& build) {
  return std::ranges::any_of(build, [&](const auto& entry) {
    return major_of(entry.first.capability) != major_of(build.begin()->first.capability);
  });
}

// The first that reads this ISA. Null for one that is newer than the table.
const CudaRelease* release_with_ptx(GpuCode::PtxVersion version) {
  const std::string text = format("{}.{}", version.first, version.second);
  const auto releases = cuda_releases();
  const auto found = std::ranges::find_if(
      releases, [&](const CudaRelease& release) { return compare_naturally(release.ptx, text) >= 0; });
  return found == releases.end() ? nullptr : &*found;
}

DriverNeed need_of_ptx(GpuCode::PtxVersion version) {
  const CudaRelease* release = release_with_ptx(version);
  if (release == cuda_releases().data()) return {};
  if (release) return {std::string(release->driver), std::string(release->release), true};
  // All that is known is that the last driver of the table is too old.
  const uint64_t last = parse_number(split(cuda_releases().back().driver, ".")[0]).value_or(0);
  return {std::to_string(last + 1), std::to_string(cuda_of_ptx(version)), true};
}

}  // namespace

bool fits(const CudaTarget& target, unsigned capability, std::string_view driver) {
  if (target.capability == capability) return true;
  if (target.capability > capability || target.suffix == 'a') return false;
  if (target.is_ptx() && target.suffix != 'f') return true;
  return major_of(target.capability) == major_of(capability) &&
         (!is_older_driver(driver, kFirstDriverWithTegraAlike) ||
          (!is_tegra(target.capability) && !is_tegra(capability)));
}

Coverage coverage_of(const GpuCode& code, unsigned capability, std::string_view driver) {
  Coverage coverage{.fit = code.builds.empty() ? Fit::Native : Fit::None};
  size_t left_out = 0;
  for (const auto& [build, count] : code.builds) {
    Fit best = Fit::None;
    const GpuCode::Build::value_type* ptx = nullptr;
    for (const auto& entry : build) {
      if (!fits(entry.first, capability, driver)) continue;
      best = std::max(best, entry.first.is_ptx() ? Fit::Ptx : Fit::Native);
      if (entry.first.is_ptx()) ptx = &entry;  // The driver takes the newest.
    }
    if (best == Fit::Ptx && std::tie(ptx->second, ptx->first) > std::tie(coverage.ptx_version, coverage.ptx))
      std::tie(coverage.ptx, coverage.ptx_version) = *ptx;
    coverage.fit = std::max(coverage.fit, best);
    coverage.total += count;
    if (best != Fit::None) coverage.served += count;
    if (best == Fit::None && is_general(build)) left_out += count;
  }
  coverage.is_served_by_chance = coverage.fit == Fit::Ptx && left_out > coverage.served;
  return coverage;
}

unsigned cuda_of_ptx(GpuCode::PtxVersion version) {
  // PTX 7 goes with CUDA 11, 8 with 12, and so on.
  constexpr unsigned kFirstInStep = 7;
  return version.first < kFirstInStep ? 0 : version.first + 4;
}

DriverNeed driver_need_of(const GpuCode& code, std::optional<unsigned> capability, std::string_view driver) {
  DriverNeed runtime;
  // A release that is newer than the table needs at least what the last one does.
  for (unsigned known = std::min(code.cuda, 99U); known > 0 && runtime.driver.empty(); --known)
    runtime = {std::string(oldest_driver_for(known, code.is_for_windows)), std::to_string(code.cuda)};
  const std::vector<CudaTarget> targets = code.targets();
  if (!capability && !targets.empty()) capability = targets[0].capability;
  const Coverage coverage = coverage_of(code, capability.value_or(0), driver);
  DriverNeed ptx = coverage.fit == Fit::Ptx ? need_of_ptx(coverage.ptx_version) : DriverNeed();
  ptx.ptx = coverage.ptx;
  return is_older_driver(runtime.driver, ptx.driver) ? ptx : runtime;
}

}  // namespace ldwhy
