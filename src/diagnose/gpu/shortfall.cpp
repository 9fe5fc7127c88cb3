#include "diagnose/gpu/shortfall.hpp"

#include <set>

#include "findings/facts/advice.hpp"
#include "findings/facts/gpus.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "knowledge/package_contents.hpp"
#include "support/format.hpp"
#include "support/windows_shell.hpp"

namespace ldwhy {
namespace {

Fact what_it_takes(const Gpu& gpu, std::string_view driver) {
  const CudaTarget own{.capability = gpu.capability};
  Strings cubins;
  for (const GpuArchitecture& architecture : gpu_architectures()) {
    const CudaTarget target{.capability = architecture.capability};
    if (fits(target, gpu.capability, driver)) cubins.push_back(target.name());
  }
  add_once(cubins, own.name());
  return fact::gpu_takes(capability_text(gpu.capability), cubins,
                         CudaTarget{CudaTarget::Kind::Ptx, gpu.capability}.name());
}

// What it has, as far as the toolkit that it needs still builds that, and what it lacks.
std::set<CudaTarget> wanted_targets(const Shortfall& shortfall, const GpuSettings& machine) {
  const auto [first, last] = toolkits_for(shortfall, machine);
  std::set<CudaTarget> targets;
  for (const CudaTarget& target : shortfall.file().code.targets()) {
    const GpuArchitecture* known = find_gpu_architecture(target.capability);
    const bool is_too_old =
        known && !known->last_cuda.empty() && compare_naturally(known->last_cuda, first) < 0;
    const bool is_too_new = known && !last.empty() && compare_naturally(known->first_cuda, last) > 0;
    if (!is_too_old && !is_too_new) targets.insert(target);
  }
  for (const Gpu& gpu : shortfall.gpus) targets.insert({.capability = gpu.capability});
  return targets;
}

std::string cmake_architectures(const std::set<CudaTarget>& targets) {
  Strings words;
  for (const CudaTarget& target : targets)
    words.push_back(format("{}-{}", split(target.name(), "_")[1], target.is_ptx() ? "virtual" : "real"));
  return join(words, ";");
}

}  // namespace

std::string_view least_driver_of(const GpuSettings& machine) {
  std::string_view driver = machine.driver;
  for (const Gpu& gpu : machine.gpus) {
    if (is_older_driver(driver, oldest_driver_of_gpu(gpu.capability)))
      driver = oldest_driver_of_gpu(gpu.capability);
  }
  return driver;
}

ToolkitRange toolkits_for(const Shortfall& shortfall, const GpuSettings& machine) {
  const unsigned own = shortfall.file().code.cuda;
  ToolkitRange range;
  const auto end_at = [&](std::string_view last) {
    if (!last.empty() && major_of_cuda(last) < own &&
        (range.last.empty() || compare_naturally(last, range.last) < 0))
      range.last = last;
  };
  for (const Gpu& gpu : shortfall.gpus) {
    const GpuArchitecture* known = find_gpu_architecture(gpu.capability);
    if (!known) continue;
    if (major_of_cuda(known->first_cuda) >= own && compare_naturally(known->first_cuda, range.first) > 0)
      range.first = known->first_cuda;
    end_at(known->last_cuda);
  }
  if (!machine.driver.empty()) end_at(newest_cuda_of_driver(least_driver_of(machine)));
  return range;
}

Facts describe(const std::vector<Gpu>& gpus) {
  Facts facts;
  for (const Gpu& gpu : gpus) facts.push_back(fact::gpu(gpu.product, capability_text(gpu.capability)));
  return facts;
}

Fact what_it_has(const File& shown, const GpuCode& code) {
  Strings cubins;
  Strings ptx;
  for (const CudaTarget& target : code.targets()) (target.is_ptx() ? ptx : cubins).push_back(target.name());
  return fact::has_gpu_code(shown, cubins, ptx);
}

Finding finding_of(const FileTree& files, const Shortfall& shortfall, const Owner& subject,
                   const GpuSettings& machine) {
  const GpuStanding& standing = shortfall.standing;
  const File shown = files.shown(shortfall.file().path);
  Finding finding{
      .severity = shortfall.severity, .cause = shortfall.cause, .object = shown.path, .package = subject};
  finding.is_optional = standing.is_optional;
  if (shortfall.cause == Cause::GpuArchitecture) {
    const Coverage& coverage = standing.coverage;
    finding.message =
        fact::has_no_code_for({shown.path, subject}, describe(shortfall.gpus), coverage.served > 0);
    finding.add(what_it_has(shown, shortfall.file().code));
    for (const Gpu& gpu : shortfall.gpus) {
      finding.add(what_it_takes(gpu, machine.driver));
      if (coverage_of(shortfall.file().code, gpu.capability, kFirstDriverWithTegraAlike).fit == Fit::Native)
        finding.add(fact::newer_driver_takes_it(capability_text(gpu.capability), kFirstDriverWithTegraAlike,
                                                machine.driver.empty()));
    }
    if (coverage.served > 0) {
      finding.confidence = Confidence::Likely;
      finding.add(fact::stated(
          fact::serves_only_some(shown, coverage.served, coverage.total, describe(shortfall.gpus))));
    }
    finding.add(fact::launch_fails());
  } else {
    const DriverNeed& need = standing.need;
    finding.message = fact::needs_driver({shown.path, subject}, need.driver, machine.driver);
    const Fact gpu = shortfall.gpus.empty() ? Fact() : describe(shortfall.gpus)[0];
    finding.add(need.is_for_ptx ? fact::has_newer_ptx(shown, need.ptx.name(), need.cuda,
                                                      newest_cuda_of_driver(machine.driver), gpu)
                                : fact::uses_cuda_runtime(shown, need.cuda, need.driver));
  }
  if (machine.is_detected) finding.add(fact::machine_has_gpus(describe(machine.gpus), machine.driver));
  if (standing.is_optional) finding.add(fact::is_optional_on_gpu());
  if (!standing.is_optional && shortfall.severity == Severity::Warning)
    finding.add(fact::other_gpu_is_served());
  return finding;
}

std::string torch_architectures(const Shortfall& shortfall, const GpuSettings& machine) {
  std::map<std::pair<unsigned, char>, bool> with_ptx;
  for (const CudaTarget& target : wanted_targets(shortfall, machine))
    with_ptx[{target.capability, target.suffix}] |= target.is_ptx();
  Strings words;
  for (const auto& [key, has_ptx] : with_ptx)
    words.push_back(capability_text(key.first) + std::string(key.second ? 1 : 0, key.second) +
                    (has_ptx ? "+PTX" : ""));
  return "TORCH_CUDA_ARCH_LIST=" +
         (shortfall.file().code.is_for_windows ? windows_quoted : shell_quoted)(join(words, ";"));
}

bool is_torch_extension(const Binary& binary) {
  return std::ranges::any_of(binary.needs(), is_torch_library);
}

Remedies rebuilding_cures(const FileTree& files, const Shortfall& shortfall, const GpuSettings& machine) {
  const File shown = files.shown(shortfall.file().path);
  const bool is_of_driver = shortfall.cause == Cause::GpuDriver;
  const Remedy older = remedy::rebuild_with_toolkit(shown, newest_cuda_of_driver(least_driver_of(machine)));
  if (is_of_driver && newest_cuda_of_driver(machine.driver).empty()) return {};
  if (is_of_driver && (shortfall.gpus.empty() || !toolkits_for(shortfall, machine).last.empty()))
    return {older};
  Remedies remedies;
  if (is_torch_extension(*shortfall.file().binary))
    remedies.push_back(remedy::rebuild_for_gpu(shown, torch_architectures(shortfall, machine), false));
  Strings flags{"nvcc"};
  for (const Gpu& gpu : shortfall.gpus)
    add_once(flags, format("-gencode arch=compute_{0},code=sm_{0}", gpu.capability));
  remedies.push_back(remedy::rebuild_for_gpu(shown, join(flags, " "), true));
  const std::string list = (shortfall.file().code.is_for_windows ? windows_quoted : shell_quoted)(
      cmake_architectures(wanted_targets(shortfall, machine)));
  remedies.push_back(remedy::rebuild_for_gpu(shown, "cmake -DCMAKE_CUDA_ARCHITECTURES=" + list, false));
  if (is_of_driver) remedies.push_back(older);
  return remedies;
}

Remedies driver_cures(const Shortfall& shortfall) {
  const DriverNeed& need = shortfall.standing.need;
  // cuda-compat is only for Linux.
  if (shortfall.file().code.is_for_windows) return {remedy::update_driver(need.driver)};
  return {remedy::update_driver(need.driver), remedy::use_cuda_compat(need.cuda)};
}

}  // namespace ldwhy
