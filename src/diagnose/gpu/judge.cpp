#include "diagnose/gpu/judge.hpp"

#include <unordered_map>

#include "diagnose/gpu/package_findings.hpp"
#include "diagnose/gpu/unloadable_parts.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/gpus.hpp"
#include "findings/facts/installed.hpp"
#include "inventory/gpus.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/simulate.hpp"
#include "os/own_windows.hpp"
#include "os/parallel.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The files with GPU code that a report covers, and the target that speaks for each.
class Covered {
 public:
  Covered(const Checker& checker, Report& report) {
    const TargetSystem& system = checker.system();
    Strings paths;
    const auto add = [&](const std::string& path, Target& target) {
      const Binary* binary = system.open(path).or_empty();
      if (binary && targets_.emplace(binary, &target).second) paths.push_back(path);
    };
    for (Target& target : report.targets) add(system.files.from_user_path(target.path), target);
    const size_t own = paths.size();
    for (const auto& [binary, target] : targets_)
      names_.insert({binary->own_name(), base_name(target->path)});
    std::vector<Strings> loaded(own);
    parallel_for(own, [&](size_t i) {
      loaded[i] = loaded_by(checker, paths[i], *targets_.at(&system.open_named(paths[i])));
    });
    std::vector<const Binary*> named;
    for (size_t i = 0; i < own; ++i) {
      const Binary* binary = &system.open_named(paths[i]);
      if (targets_.at(binary)->loaded) named.push_back(binary);
      for (const std::string& path : loaded[i]) add(path, *targets_.at(binary));
    }
    files = read_gpu_files(checker.inventory(), paths);
    for (GpuFile& file : files) {
      file.is_named = has(named, file.binary);
      const std::string user = system.files.from_user_path(target_of(file).path);
      if (&system.open_named(user) != file.binary) file.user = user;
    }
  }

  std::vector<GpuFile> files;
  Target& target_of(const GpuFile& file) const { return *targets_.at(file.binary); }

 private:
  // Nearly all that a package loads is among the files of its environment, or is the system's.
  bool reaches_further(const Binary& binary) const {
    return std::ranges::any_of(binary.needs(), [&](std::string_view need) {
      return !names_.contains(need) && !is_part_of_c_library(need) && !is_toolchain_runtime(need) &&
             !is_common_system_library(need) && !is_gpu_driver(need) &&
             !(binary.is_for_windows() && (is_api_set(need) || is_windows_library(need)));
    });
  }

  Strings loaded_by(const Checker& checker, const std::string& path, const Target& target) const {
    Strings paths;
    const Binary& binary = checker.system().open_named(path);
    if (!binary.is_dynamic() || (target.package && !reaches_further(binary))) return paths;
    const auto process = simulate(checker.system(),
                                  checker.plan_for(path, target.loaded ? Depth::Full : Depth::Scan).scenario);
    if (!process->target) return paths;
    for (const LoadedObject* object : dependency_closure(*process->target)) {
      if (object->path.empty()) continue;
      std::string real = checker.system().files.canonical(object->path);
      // A package's builds for other CUDA releases, which it never opens, may lead to this machine's toolkit.
      if (!target.package || checker.inventory().owners.of(real, false)) paths.push_back(std::move(real));
    }
    return paths;
  }

  std::unordered_map<const Binary*, Target*> targets_;
  NameSet names_;  // Those that the targets go by.
};

class GpuJudge {
 public:
  GpuJudge(const Checker& checker, const Covered& covered, const GpuSettings& machine)
      : checker_(checker), files_(checker.system().files), covered_(covered), machine_(machine) {
    const GpuStandings standings(checker.system(), covered.files);
    if (machine.gpus.empty()) take(standings.on(std::nullopt, machine.driver), {});
    for (const Gpu& gpu : machine.gpus) take(standings.on(gpu.capability, machine.driver), {gpu});
    for (Shortfall& shortfall : shortfalls_) {
      // Many machines have an old GPU for the display.
      const bool has_choice = machine.is_detected && shortfall.cause == Cause::GpuArchitecture &&
                              shortfall.gpus.size() < machine.gpus.size();
      if (shortfall.standing.is_optional || has_choice) shortfall.severity = Severity::Warning;
    }
  }

  void report() const {
    std::vector<const Shortfall*> owned;
    for (const Shortfall& shortfall : shortfalls_) {
      // The files of a package that is judged in its archive are its builder's to change.
      if (shortfall.file().owner && (!checker_.settings().judges_package || !shortfall.file().user.empty())) {
        owned.push_back(&shortfall);
      } else {
        add(shortfall.file(), of_own_build(shortfall));
      }
    }
    for (auto& [file, finding] : findings_by_package(checker_, owned, machine_))
      add(*file, std::move(finding));
    if (!has(shortfalls_, Severity::Error, &Shortfall::severity)) hold_driver_to_gpus();
    note_ptx(has(owned, Severity::Error, &Shortfall::severity));
    for (const Shortfall& part : partial_) {
      const Coverage& coverage = part.standing.coverage;
      const std::string shown = files_.shown(part.file().path);
      add(part.file(),
          {.severity = Severity::Note,
           .cause = part.cause,
           .message = fact::serves_only_some(shown, coverage.served, coverage.total, describe(part.gpus)),
           .object = shown});
    }
  }

 private:
  void take(const std::vector<GpuStanding>& standings, const std::vector<Gpu>& gpu) {
    for (const GpuStanding& standing : standings) {
      if (standing.lacks_code) merge(shortfalls_, {Cause::GpuArchitecture, standing, gpu});
      if (standing.lacks_driver)
        merge(shortfalls_, {Cause::GpuDriver, standing, standing.need.is_for_ptx ? gpu : std::vector<Gpu>()});
      if (standing.falls_short()) continue;
      if (standing.coverage.fit == Fit::Ptx) by_ptx_.push_back({Cause::GpuArchitecture, standing, gpu});
      if (standing.coverage.served < standing.coverage.total &&
          (standing.file->is_named || !standing.file->owner) && !standing.file->is_of_toolkit())
        partial_.push_back({Cause::GpuArchitecture, standing, gpu});
    }
  }

  static void merge(std::vector<Shortfall>& all, Shortfall more) {
    const auto same = std::ranges::find_if(
        all, [&](const Shortfall& one) { return one.cause == more.cause && &one.file() == &more.file(); });
    if (same == all.end()) return all.push_back(std::move(more));
    append(same->gpus, more.gpus);
    same->standing.is_optional &= more.standing.is_optional;
    if (is_older_driver(same->standing.need.driver, more.standing.need.driver))
      same->standing.need = more.standing.need;
  }

  Finding of_own_build(const Shortfall& shortfall) const {
    Finding finding = finding_of(files_, shortfall, {}, machine_);
    const bool is_of_driver = shortfall.cause == Cause::GpuDriver;
    const auto [first, last] = toolkits_for(shortfall, machine_);
    if (is_of_driver) finding.remedies = driver_cures(shortfall);
    if (shortfall.file().is_of_toolkit()) {
      finding.add(last.empty() ? remedy::try_later_release("the CUDA toolkit", first)
                               : remedy::try_earlier_release("the CUDA toolkit", last));
    } else {
      if (!is_of_driver && (!first.empty() || !last.empty()))
        finding.add(fact::toolkit_for_gpu(
            describe(shortfall.gpus), machine_.driver.empty() ? "" : least_driver_of(machine_), first, last));
      append(finding.remedies, rebuilding_cures(files_, shortfall, machine_));
    }
    // The files of one build have one fault.
    finding.root = is_of_driver             ? shortfall.standing.need.driver
                   : shortfall.file().owner ? shortfall.file().owner->manifest
                                            : torch_architectures(shortfall, machine_);
    return finding;
  }

  // Any cure of another fault names this driver too.
  void hold_driver_to_gpus() const {
    const std::string_view needed = least_driver_of(machine_);
    const auto user = std::ranges::find_if(covered_.files, &GpuFile::has_kernels);
    if (machine_.is_detected || machine_.driver.empty() || needed == machine_.driver ||
        user == covered_.files.end())
      return;
    std::vector<Gpu> gpus = machine_.gpus;
    std::erase_if(gpus, [&](const Gpu& gpu) { return oldest_driver_of_gpu(gpu.capability) != needed; });
    add(*user, {.cause = Cause::GpuDriver,
                .message = fact::driver_lacks_gpu(machine_.driver, describe(gpus), needed),
                .object = files_.shown(user->path),
                .remedies = {remedy::update_driver(needed)},
                .root = machine_.driver});
  }

  // One note for all. Beside a package that must be replaced, it says nothing of packages.
  void note_ptx(bool spares_packages) const {
    Facts users;
    std::vector<Gpu> gpus;
    std::string driver;
    const GpuFile* first = nullptr;
    for (const Shortfall& part : by_ptx_) {
      const GpuFile& file = part.file();
      if (file.is_of_one_feature() || (spares_packages && file.owner && !file.is_named)) continue;
      if (!first) first = &file;
      add_once(users, fact::product({file.owner ? file.owner->name : files_.shown(file.path), file.owner}));
      add_once(gpus, part.gpus[0]);
      if (is_older_driver(driver, part.standing.need.driver)) driver = part.standing.need.driver;
    }
    if (!first) return;
    add(*first, {.severity = Severity::Note,
                 .cause = Cause::GpuArchitecture,
                 .message = fact::runs_by_ptx(users, describe(gpus), machine_.driver.empty() ? driver : ""),
                 .object = files_.shown(first->path)});
  }

  void add(const GpuFile& file, Finding finding) const {
    Target& target = covered_.target_of(file);
    // Only an installed package has a line for its optional parts.
    finding.is_optional &= target.package.has_value();
    target.findings.push_back(std::move(finding));
    sort_by_severity(target.findings);
  }

  const Checker& checker_;
  const FileTree& files_;
  const Covered& covered_;
  const GpuSettings& machine_;
  std::vector<Shortfall> shortfalls_;
  std::vector<Shortfall> by_ptx_;
  std::vector<Shortfall> partial_;
};

void judge_covered(const Checker& checker, const Covered& covered, const GpuSettings& machine,
                   Report& report) {
  for (const GpuFile& file : covered.files) {
    if (!file.code.damage.empty())
      report.problems.push_back(format("{}: its GPU code was not examined: {}",
                                       checker.system().files.shown(file.path), file.code.damage));
  }
  GpuJudge(checker, covered, machine).report();
}

bool hides_all_gpus(const Variables& variables) {
  const std::string_view visible = variables.get("CUDA_VISIBLE_DEVICES");
  return variables.is_set("CUDA_VISIBLE_DEVICES") && (visible.empty() || visible.starts_with('-'));
}

void judge_for_this_machine(const Checker& checker, Report& report) {
  const TargetSystem& system = checker.system();
  const auto is_installed = [](const Target& target) { return target.package.has_value(); };
  if (std::ranges::none_of(report.targets, is_installed) || hides_all_gpus(system.settings.variables) ||
      !has_nvidia_driver(system))
    return;
  const Covered covered(checker, report);
  if (std::ranges::none_of(covered.files, [](const GpuFile& file) {
        return file.code.is_of_cuda() && file.code.is_for_windows == kRunsOnWindows;
      }))
    return;
  GpuSettings machine = installed_gpus(system);
  for (const Gpu& gpu : machine.gpus) {
    if (gpu.capability == 0)
      report.problems.push_back(format(
          "{}: not examined for this GPU, which ldwhy does not know: give its compute capability with --gpu",
          gpu.product));
  }
  std::erase_if(machine.gpus, [](const Gpu& gpu) { return gpu.capability == 0; });
  if (machine.any()) judge_covered(checker, covered, machine, report);
}

}  // namespace

void judge_gpu_code(const Checker& checker, const GpuSettings& machine, Report& report) {
  const Covered covered(checker, report);
  judge_covered(checker, covered, machine, report);
  const auto is_of_cuda = [](const GpuFile& file) {
    return file.code.is_of_cuda() || !file.code.damage.empty();
  };
  if (!report.targets.empty() && report.targets[0].verdict == Verdict::Loads && !machine.gpus.empty() &&
      std::ranges::none_of(covered.files, is_of_cuda))
    report.targets[0].findings.push_back(assumption_note(fact::has_no_cuda_code()));
  if (machine.gpus.empty() || machine.is_detected) return;
  warn_of_cpu_builds(checker, machine, report);
  require_gpu_parts(covered.files, [&](const GpuFile& file) -> Target& { return covered.target_of(file); });
}

void judge_gpu_code(const Checker& checker, Report& report) {
  const GpuSettings& named = checker.system().settings.gpu;
  named.any() ? judge_gpu_code(checker, named, report) : judge_for_this_machine(checker, report);
}

}  // namespace ldwhy
