#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/package_workspace.hpp"
#include "diagnose/scan.hpp"
#include "files/mapping.hpp"
#include "packages/package_report.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

// Neighbours on the command line that are judged together: all in one package, or all outside any.
struct Batch {
  std::optional<PackagePath> package;
  std::vector<std::string> paths;
};

std::vector<Batch> sort_into_batches(const Options& options) {
  std::vector<Batch> batches;
  const auto add = [&](const std::string& typed) {
    auto package = package_named(options, typed);
    const auto key = [](const std::optional<PackagePath>& path) {
      return path ? std::pair(path->archive, path->names_member) : std::pair(std::string(), false);
    };
    if (batches.empty() || key(batches.back().package) != key(package))
      batches.push_back({std::move(package), {}});
    batches.back().paths.push_back(typed);
  };
  for (const std::string& typed : options.inputs) {
    add(typed);
    for (const std::string& package : packages_in(Site::disk(), typed)) add(package);
  }
  return batches;
}

Report check_package(const Options& options, const Batch& batch, const ProgressCallback& progress) {
  Site::of(options);  // A bad --root is no fault of this package's.
  std::optional<Site> site;
  try {
    site.emplace(options, *batch.package);
  } catch (const FormatError& error) {
    return {{damaged_package(batch.package->archive, error.what())}, {}};
  } catch (const UsageError& error) {
    return {{}, {error.what()}};
  }
  const Workspace workspace(options, *site);
  Report report = batch.package->names_member
                      ? check_paths(workspace.checker, batch.paths, progress)
                      : scan_files(workspace.checker, site->package->members, progress);
  judge_as_packaged(*site->package, workspace.checker, report);
  return report;
}

Report check_all(const Options& options) {
  ProgressLine line;
  const ProgressCallback progress = [&](size_t done, size_t total) { line.update(done, total); };
  Report all;
  for (const Batch& batch : sort_into_batches(options)) {
    Report part = batch.package ? check_package(options, batch, progress)
                                : check_paths(Workspace::open(options).checker, batch.paths, progress);
    std::ranges::move(part.targets, std::back_inserter(all.targets));
    std::ranges::move(part.problems, std::back_inserter(all.problems));
  }
  release_mapped_pages();
  return all;
}

class Check final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PATH",
                "Programs, libraries, folders, wheels, conda and Debian packages, and image tarballs");
    line.check_options();
  }

  int run(const Options& options) override {
    const Policy policy = policy_of(options);
    return deliver(check_all(options), policy, options);
  }
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<Check>(); }

}  // namespace ldwhy
