#include "cli/archives.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/frozen_programs.hpp"
#include "cli/gpu_options.hpp"
#include "cli/names.hpp"
#include "cli/setup.hpp"
#include "commands/packages/package_report.hpp"
#include "commands/packages/system/installation.hpp"
#include "commands/packages/wheelhouse.hpp"
#include "diagnose/gpu/judge.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/review.hpp"
#include "os/mapping.hpp"
#include "os/parallel.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// Neighbours on the command line that are judged together: all in one package, or all outside any.
struct Batch {
  std::optional<PackagePath> package;
  Strings paths{};
  bool are_names = false;  // Of installed packages.

  // Those of the package that were named. None stands for all.
  Strings members() const { return package->names_member ? paths : Strings(); }
};

std::vector<Batch> sort_into_batches(const Options& options) {
  if (options.inputs.empty()) return {{.package = {}, .are_names = true}};
  std::vector<Batch> batches;
  const auto key = [](const std::optional<PackagePath>& path) {
    return path ? std::pair(path->archive, path->names_member) : std::pair(std::string(), false);
  };
  for (const std::string& typed : options.inputs) {
    auto package = package_named(options, typed);
    const bool is_name = !package && is_package_name(options, typed);
    if (batches.empty() || key(batches.back().package) != key(package) || batches.back().are_names != is_name)
      batches.push_back({std::move(package), {}, is_name});
    batches.back().paths.push_back(typed);
  }
  return batches;
}

Report what_it_would_break(const Options& options, const CheckSetup& after, const OpenPackage& package) {
  if (!package.goes_into_environment()) return {};
  for (const std::string& member : package.members) {
    if (const Owner newcomer = after.inventory.owners.of(member, false))
      return harm_of_installing(CheckSetup::open(options).checker, after.checker, *newcomer);
  }
  return {};
}

Report report_of_failure(const std::string& archive, const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const FormatError& error) {
  return {{damaged_package(archive, error.what())}, {}};
} catch (const UsageError& error) {
  return {{}, {error.what()}};
}

Report check_package(const Options& options, const Batch& batch, Wheelhouse& wheelhouse,
                     const ProgressCallback& progress) {
  TargetFiles::of(options);  // A bad --root is no fault of this package's.
  PackagePath path = *batch.package;
  Report all;
  // An image is opened once for each of its architectures.
  for (size_t count = 1; path.variant < count; ++path.variant) {
    std::optional<TargetFiles> target;
    try {
      target.emplace(options, path);
    } catch (const std::runtime_error&) {
      absorb(all, report_of_failure(path.archive, std::current_exception()));
      break;
    }
    const CheckSetup setup(options, *target);
    OpenPackage& package = *target->package;
    Report report = judge_package(package, setup.checker, batch.members(), progress);
    // With --python, that environment says what is installed.
    if (options.python.empty() && may_lack_requirements(report))
      package.requirements = wheelhouse.install_requirements(package, setup.checker);
    if (!package.requirements.empty())
      report = judge_package(package, CheckSetup(options, *target).checker, batch.members(), progress);
    absorb(all, std::move(report));
    if (!path.names_member && !options.python.empty())
      absorb(all, what_it_would_break(options, setup, *target->package));
    if (!path.names_member) count = target->package->variants.size();
  }
  return all;
}

// Whoever names a host asks whether it will start, and so also about the modules that it is set to open.
void add_listed_modules(const Checker& checker, const ScanSettings& settings, Report& report) {
  if (!checker.settings().host.empty()) return;
  const TargetSystem& system = checker.system();
  Strings modules;
  for (const Target& target : report.targets) {
    const PluginHost* host = target.loaded ? plugin_host_run_as(target.path) : nullptr;
    if (!host) continue;
    for (const ListedModule& module :
         modules_listed_for(checker.knowledge(), *host, system.files.from_user_path(target.path))) {
      if (!module.path.empty() && system.files.exists(module.path))
        add_once(modules, system.files.canonical(module.path));
    }
  }
  if (modules.empty()) return;
  for (const Target& target : report.targets)
    std::erase(modules, system.files.canonical(system.files.from_user_path(target.path)));
  if (!modules.empty()) absorb(report, scan_files(checker, "", modules, settings));
}

class Checks {
 public:
  Checks(const Options& options, bool spares_advice) : options_(options), spares_advice_(spares_advice) {}

  Report run() {
    for (const Batch& batch : sort_into_batches(options_)) {
      if (batch.package) {
        add_package(batch);
      } else {
        add_files(batch);
      }
    }
    for (const auto& [batch, part] : other_packages_)
      parts_[part] = check_package(options_, batch, wheelhouse_, std::ref(progress_));
    check_system_packages();

    release_mapped_pages();
    Report all;
    for (Report& part : parts_) absorb(all, std::move(part));
    return all;
  }

 private:
  void add_package(const Batch& batch) {
    wheelhouse_.add(*batch.package);
    (batch.package->format == Packing::SystemPackage ? system_packages_ : other_packages_)
        .emplace_back(batch, parts_.size());
    parts_.emplace_back();
  }

  void add_archive(const std::string& typed) try {
    if (const auto package = package_with_code(options_, typed)) add_package({package, {typed}});
  } catch (const UsageError& error) {
    parts_.push_back({{}, {error.what()}});
  }

  void add_files(const Batch& batch) {
    const Checker& checker = CheckSetup::open(options_).checker;
    Strings archives;
    const ScanSettings settings{.progress = std::ref(progress_),
                                .follows_links = true,
                                .spares_advice = spares_advice_,
                                .on_archive = [&](const std::string& typed) { archives.push_back(typed); }};
    parts_.push_back(batch.are_names ? check_installed(checker, python_for_names(options_, batch.paths),
                                                       batch.paths, settings)
                                     : check_with_packages(checker, batch.paths, settings));
    add_listed_modules(checker, settings, parts_.back());
    excuse_installed_packages(checker.inventory(), parts_.back());
    judge_gpu_code(checker, parts_.back());
    add_frozen_programs(checker.system(), settings);
    for (const std::string& typed : archives) add_archive(typed);
  }

  void add_frozen_programs(const TargetSystem& system, const ScanSettings& settings) {
    const size_t part = parts_.size() - 1;
    const std::vector<Target>& targets = parts_[part].targets;
    std::vector<std::optional<FrozenProgram>> found(targets.size());
    parallel_for_in_runs(targets.size(),
                         [&](size_t i) { found[i] = frozen_program(system, targets[i].path); });
    for (const std::optional<FrozenProgram>& one : found) {
      if (!one) continue;
      const FrozenProgram& program = *one;
      if (program.folder.empty()) {
        add_package({program.as_package(), {program.typed}});
      } else {
        judge_frozen_folder(options_, program, settings, parts_[part]);
      }
    }
  }

  void check_system_packages() {
    if (system_packages_.empty()) return;
    Strings archives;
    for (const auto& [batch, part] : system_packages_) archives.push_back(batch.package->archive);
    const auto judge = [&](const OpenPackages& packages) {
      const TargetFiles target(options_, packages.begin()->second);
      CheckSetup setup(options_, target);
      for (const auto& [position, package] : packages) {
        const auto& [batch, part] = system_packages_[position];
        setup.turn_to(package);
        parts_[part] = judge_package(package, setup.checker, batch.members(), std::ref(progress_));
      }
    };
    for (const auto& [position, failure] :
         open_together(archives, TargetFiles::of(options_).files(), may_stand_in(options_), judge))
      parts_[system_packages_[position].second] = report_of_failure(archives[position], failure);
  }

  const Options& options_;
  bool spares_advice_;
  ProgressLine progress_;
  std::vector<Report> parts_;  // In the order of the command line.
                               // Packages are judged when all are known. Each has its place among the parts.
  std::vector<std::pair<Batch, size_t>> system_packages_;
  std::vector<std::pair<Batch, size_t>> other_packages_;
  Wheelhouse wheelhouse_;
};

// The text about an environment gives one line to a package's optional parts, and trying cures for them would
// be much of the work.
Report check_what_is_shown(const Options& options) {
  // A brief explanation may name another cause than the one that is to be ignored.
  const bool goes_by_cause = !options.ignored.empty() || !options.baseline.empty();
  const bool may_fold =
      options.format == "text" && !options.shows_all && options.inputs.size() <= 1 && !goes_by_cause;
  Report report = Checks(options, may_fold).run();
  const bool is_folded = is_by_package(report);
  const bool shows_too_little = std::ranges::any_of(report.targets, [&](const Target& target) {
    const auto is_unseen = [](const Finding& one) {
      return one.is_optional || one.severity == Severity::Note;
    };
    return target.lacks_advice &&
           !(is_folded && target.package && std::ranges::all_of(target.findings, is_unseen));
  });
  if (shows_too_little) report = Checks(options, false).run();
  return report;
}

}  // namespace

int check_command(CommandLine& line) {
  line.inputs("PATH|PACKAGE",
              "Programs, libraries, folders, wheels, conda and system packages, images, AppImages, jars, and "
              "installed Python packages (default: the active environment)",
              0);
  line.check_options();
  line.gpu_options();
  Options options = line.parse();
  options.ignores_packages = true;
  if (!options.root.empty() && options.root != "/" && has(options.inputs, "/"))
    throw UsageError(format("/ is this machine's, even with --root: to check that system, name {}",
                            shell_quoted(options.root)));

  // Bad values are refused before the work.
  options.policy();
  gpu_settings(options);
  return deliver(check_what_is_shown(options), options);
}

}  // namespace ldwhy
