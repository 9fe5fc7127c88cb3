#include "diagnose/gpu/package_cures.hpp"

#include "diagnose/packages/dispute.hpp"
#include "findings/facts/gpus.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "knowledge/package_contents.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// A package has cubins, which run under any driver of their major release.
std::string_view last_major(const ToolkitRange& range) { return range.last.substr(0, range.last.find('.')); }

// conda-forge builds for the last minor release of each major one, and for several of the newest.
std::string build_glob(const ToolkitRange& range) {
  const unsigned major = major_of_cuda(range.last.empty() ? range.first : range.last);
  std::string_view last_minor;
  for (const CudaRelease& cuda : cuda_releases()) {
    if (major_of_cuda(cuda.release) == major) last_minor = cuda.release;
  }
  const bool any_will_do =
      major_of_cuda(range.first) != major || last_minor == cuda_releases().back().release;
  return format("cuda{}*", any_will_do ? std::to_string(major) : replace_all(last_minor, ".", ""));
}

// A build with CUDA 12.0 accepts any cuda-version of 12, so only its build string can ask for a later
// toolkit.
Remedies by_conda_build(const Review& review, const Package& package, const ToolkitRange& range) {
  std::string spec;
  if (conda_build_of(package).starts_with("cuda") && (!range.first.empty() || !range.last.empty())) {
    if (matches_glob(build_glob(range), conda_build_of(package))) return {};
    spec = format("{}=*={}", package.name, build_glob(range));
  } else if (!range.last.empty()) {
    spec = format("cuda-version<{}", major_of_cuda(range.last) + 1);
  } else {
    return {};
  }
  return {remedy::install_build_for_cuda(package.name, range.first, last_major(range))
              .run(PackageTool(review.system, package).exchange({spec}))};
}

// Their makers had left CUDA 11 behind by the time that CUDA 13 came.
constexpr unsigned kFirstCudaOfSplitPackages = 12;

// Both builds have the same files, so the old one must go first.
Remedies by_name(const Review& review, const Package& package, const ToolkitRange& range) {
  const unsigned major = major_of_cuda(range.last.empty() ? range.first : range.last);
  const std::string other = major == 0 ? "" : package_for_cuda(normalised_name(package.name), major);
  if (other.empty() || other == normalised_name(package.name)) return {};
  // Where it comes in several packages, their releases must stay the same.
  const bool is_alone = std::ranges::none_of(review.installed.all(), [&](const Package* one) {
    return *one != package && one->version == package.version;
  });
  if (!is_alone && major < kFirstCudaOfSplitPackages) return {};
  const PackageTool tool(review.system, package);
  return {remedy::install_build_for_cuda(package.name, range.first, last_major(range))
              .run(format("{} && {}", tool.uninstall({package.name}),
                          tool.install({is_alone ? other : format("{}=={}", other, package.version)})))};
}

Remedies from_source(const Review& review, const Package& package, const Shortfall& shortfall,
                     const GpuSettings& machine) {
  const Strings words = words_to_build_again(review, package);
  if (words.empty() || shortfall.gpus.empty() || !toolkits_for(shortfall, machine).last.empty()) return {};
  // No shell of Windows sets a variable for one command.
  if (!is_torch_extension(*shortfall.file().binary) || shortfall.file().code.is_for_windows)
    return rebuilding_cures(review.files, shortfall, machine);
  return {remedy::build_package_for_gpu(package.name)
              .run(format("{} {}", torch_architectures(shortfall, machine),
                          PackageTool(review.system, package).install(words)))};
}

// Nothing says which release has the code, only in which direction to look.
Remedy other_release(const Review& review, const Package& package, const Shortfall& shortfall,
                     const ToolkitRange& range) {
  const auto targets = shortfall.file().code.targets();
  const bool is_gpu_old =
      shortfall.cause == Cause::GpuDriver || shortfall.gpus[0].capability < targets[0].capability;
  if (is_gpu_old) return remedy::try_earlier_release(package.name, last_major(range));
  return remedy::try_later_release(package.name, range.first)
      .run(PackageTool(review.system, package).upgrade());
}

}  // namespace

bool is_toolkit_wheel(const Package& package) {
  return package.is_wheel() && normalised_name(package.name).starts_with("nvidia-");
}

Remedies package_cures(const Review& review, const Package& package, const Shortfall& shortfall,
                       const GpuSettings& machine) {
  const ToolkitRange range = toolkits_for(shortfall, machine);
  Remedies remedies = package.is_conda() ? by_conda_build(review, package, range)
                                         : other_framework_builds(
                                               review, package, shortfall.file().binary->machine(), machine);
  if (remedies.empty() && package.is_wheel()) remedies = from_source(review, package, shortfall, machine);
  if (remedies.empty() && package.is_wheel() && !is_toolkit_wheel(package))
    remedies = by_name(review, package, range);
  const bool is_known = !remedies.empty();
  if (shortfall.cause == Cause::GpuDriver && !(is_known && shortfall.standing.lacks_code))
    append(remedies, driver_cures(shortfall));
  if (is_known) return remedies;
  remedies.push_back(other_release(review, package, shortfall, range));
  if (shortfall.cause == Cause::GpuArchitecture && !shortfall.file().is_of_toolkit())
    remedies.push_back(rebuilding_cures(review.files, shortfall, machine)[0]);
  return remedies;
}

}  // namespace ldwhy
