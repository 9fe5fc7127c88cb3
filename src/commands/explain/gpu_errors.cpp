#include "commands/explain/explain.hpp"
#include "diagnose/gpu/judge.hpp"
#include "diagnose/gpu/package_cures.hpp"
#include "diagnose/gpu/shortfall.hpp"
#include "findings/facts/gpus.hpp"
#include "findings/facts/libraries.hpp"
#include "inventory/gpus.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/gpus.hpp"
#include "python/environment.hpp"
#include "python/installed.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// CUDA's errors name no file, and seldom the GPU.
namespace ldwhy {
namespace {

using enum Complaint;

std::string_view detail_of(const PastedError& error) {
  const auto words = tokens(error.detail, " ,()");
  const std::string_view word = words.empty() ? "" : words[0];
  return word.substr(0, word.find_last_not_of('.') + 1);
}

// "11.4" for the 11040 that the driver reports.
std::string cuda_of_driver(const PastedError& error) {
  const uint64_t number = error.complaint == OldGpuDriver ? parse_number(detail_of(error)).value_or(0) : 0;
  return number < 1000 ? "" : format("{}.{}", number / 1000, number % 1000 / 10);
}

// The options come first, then the message, and then the rest of the log.
GpuSettings stated_machine(const PastedError& error, const TargetSystem& system) {
  GpuSettings machine = system.settings.gpu;
  const auto capability =
      error.complaint == NoKernelImage ? parse_capability(detail_of(error)) : std::nullopt;
  if (machine.gpus.empty() && capability) machine.gpus = {{*capability}};
  const std::string cuda = cuda_of_driver(error);
  if (machine.driver.empty() && !cuda.empty()) {
    for (const CudaRelease& release : cuda_releases()) {
      if (compare_naturally(release.release, cuda) <= 0) machine.driver = release.driver;
    }
  }
  if (machine.gpus.empty()) machine.gpus = error.machine.gpus;
  if (machine.driver.empty()) machine.driver = error.machine.driver;
  return machine;
}

// By the path of the file that warned, or of the last frame.
DistantSite site_of(const PastedError& error) {
  DistantSite site{.is_of_windows = error.is_of_windows};
  for (const std::string_view folder : tokens(error.context, "/")) {
    if (matches_any_glob("python3.[0-9] python3.[0-9][0-9]", folder)) site.python = python_version_in(folder);
  }
  return site;
}

GpuSettings machine_of(const PastedError& error, const TargetSystem& system) {
  GpuSettings machine = stated_machine(error, system);
  if (machine.any()) return machine;
  machine = installed_gpus(system);
  std::erase_if(machine.gpus, [](const Gpu& gpu) { return gpu.capability == 0; });
  return machine;
}

// A target for each library of the environment. Those of the packages in the traceback, and of what they
// require, come first.
struct Libraries {
  Report report;
  size_t suspects = 0;
};

Libraries libraries_around(const PastedError& error, const NamedFiles& here) {
  const std::optional<Traceback> traceback = traceback_of(error, here);
  if (!traceback) return {};
  const InstalledPackages installed(here.inventory, traceback->python);
  std::vector<const Package*> packages;
  for (const std::string& frame : traceback->frames) {
    const std::string root = import_root_of(here.files, frame);
    if (root.empty()) continue;
    const std::string top = top_entry(root, here.files.canonical(frame));
    for (const Package* package : installed.with_module(split(base_name(top), ".")[0])) {
      for (const Package* one : installed.with_requirements(*package)) add_once(packages, one);
    }
  }
  Libraries libraries;
  const auto add = [&](const Package* package) {
    for (const std::string& path : installed.libraries_of(*package))
      libraries.report.targets.push_back({.path = here.files.to_user_path(path), .package = *package});
  };
  std::ranges::for_each(packages, add);
  libraries.suspects = libraries.report.targets.size();
  for (const Package* package : installed.all()) {
    if (!has(packages, package)) add(package);
  }
  return libraries;
}

Strings paths_of(std::span<const Target> targets, const NamedFiles& here) {
  Strings paths;
  for (const Target& target : targets) paths.push_back(here.files.from_user_path(target.path));
  return paths;
}

// Without a GPU or a driver to hold them against, what the likeliest files have is still worth knowing.
void describe_candidates(const PastedError& error, const NamedFiles& here, Finding& finding) {
  constexpr size_t kMostShown = 3;
  const Libraries libraries = libraries_around(error, here);
  const GpuSettings machine = machine_of(error, here.inventory.system);
  if (error.complaint == NoKernelImage ? !machine.gpus.empty() : !machine.driver.empty()) {
    if (libraries.suspects > 0) finding.add(fact::no_file_falls_short());
    return;
  }
  Strings paths = paths_of(libraries.report.targets, here);
  std::vector<GpuFile> files = read_gpu_files(here.inventory, paths);
  std::erase_if(files, [](const GpuFile& file) { return !file.has_kernels() || file.is_of_toolkit(); });
  paths.resize(libraries.suspects);
  std::ranges::stable_sort(files, std::greater(), [&](const GpuFile& file) {
    return std::pair(has(paths, file.path), file.binary->bytes().size());
  });
  std::vector<Owner> shown;
  for (const GpuFile& file : files) {
    if (has(shown, file.owner) || shown.size() == kMostShown) continue;
    shown.push_back(file.owner);
    const File named(here.files.shown(file.path), file.owner);
    const DriverNeed need = driver_need_of(file.code, std::nullopt);
    if (error.complaint != OldGpuDriver) finding.add(what_it_has(named, file.code));
    if (error.complaint == OldGpuDriver && !need.driver.empty())
      finding.add(fact::uses_cuda_runtime(named, need.cuda, need.driver));
  }
}

}  // namespace

std::vector<Target> examine_gpu_code(const PastedError& error, const NamedFiles& here) {
  if (!is_of_gpu_code(error.complaint)) return {};
  const GpuSettings machine = machine_of(error, here.inventory.system);
  if (!machine.any()) return {};
  auto [report, suspects] = libraries_around(error, here);
  // A runtime finds the driver too old only for itself, while a kernel's error may surface in a later call.
  if (error.complaint == OldGpuDriver &&
      !read_gpu_files(here.inventory, paths_of(std::span(report.targets).first(suspects), here)).empty())
    report.targets.resize(suspects);
  judge_gpu_code(here.checker, machine, report);
  const Cause cause = error.complaint == NoKernelImage ? Cause::GpuArchitecture : Cause::GpuDriver;
  std::vector<Target> found;
  for (size_t i = 0; i < report.targets.size(); ++i) {
    Target& target = report.targets[i];
    // A part that is optional has now been asked for.
    std::erase_if(target.findings, [&](const Finding& finding) {
      return finding.cause != cause || finding.severity == Severity::Note;
    });
    if (i == suspects && !found.empty()) break;
    for (Finding& finding : target.findings) {
      if (i >= suspects || !is_error(finding)) finding.confidence = Confidence::Likely;
      if (i >= suspects && suspects > 0) finding.add(fact::is_outside_traceback());
    }
    target.verdict = Verdict::Fails;  // As every target of a log is.
    if (!target.findings.empty()) found.push_back(std::move(target));
  }
  const auto is_grave = [](const Target& target) { return has_error(target.findings); };
  if (std::ranges::any_of(found, is_grave)) std::erase_if(found, std::not_fn(is_grave));
  for (Target& target : found) {
    for (Finding& finding : target.findings) {
      finding.severity = Severity::Error;
      finding.is_optional = false;
    }
  }
  return found;
}

void read_gpu_error(const PastedError& error, const NamedFiles& here, Finding& finding) {
  const GpuSettings machine = stated_machine(error, here.inventory.system);
  const Facts gpus = describe(machine.gpus);
  finding.cause = Cause::GpuDriver;
  switch (error.complaint) {
    case NoKernelImage:
      finding.cause = Cause::GpuArchitecture;
      finding.message = fact::no_kernel_image(gpus);
      finding.remedies = {remedy::install_build_for_gpu()};
      break;
    case OldGpuDriver:
      finding.message = fact::driver_is_insufficient(cuda_of_driver(error));
      if (error.detail.empty()) finding.add(fact::usual_insufficient_driver());
      finding.remedies = {remedy::update_driver(""), remedy::install_build_for_driver(cuda_of_driver(error))};
      break;
    case NewPtx:
      finding.message = fact::ptx_is_too_new();
      finding.remedies = {remedy::update_driver(""), remedy::install_build_for_gpu(),
                          remedy::install_build_for_driver("")};
      break;
    case NoGpuDriver:
      finding.cause = Cause::NotInstalled;
      finding.message = fact::has_no_driver();
      finding.remedies = {remedy::install_driver()};
      break;
    case DriverStub:
      finding.cause = Cause::WrongCopy;
      finding.message = fact::stub_was_loaded();
      finding.remedies = {remedy::drop_stubs_folder()};
      break;
    case DriverMismatch:
      finding.message = fact::driver_parts_differ();
      finding.add(fact::usual_driver_mismatch());
      finding.remedies = {remedy::reload_driver(), remedy::drop_cuda_compat()};
      break;
    default:
      finding.message = fact::compat_is_not_for_gpu();
      finding.remedies = {remedy::drop_cuda_compat(), remedy::reload_driver(), remedy::update_driver("")};
  }
  if (is_of_gpu_code(error.complaint)) describe_candidates(error, here, finding);
  if (const auto build =
          machine.any() ? newest_build_for(error.symbol, machine, site_of(error)) : std::nullopt)
    finding.remedies.insert(finding.remedies.begin(), *build);
}

}  // namespace ldwhy
