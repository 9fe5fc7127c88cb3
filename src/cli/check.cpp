#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "commands/packages/package_report.hpp"
#include "diagnose/scan_candidates.hpp"
#include "os/mapping.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Neighbours on the command line that are judged together: all in one package, or all outside any.
struct Batch {
  std::optional<PackagePath> package;
  Strings paths{};
};

std::vector<Batch> sort_into_batches(const Options& options) {
  std::vector<Batch> batches;
  const auto key = [](const std::optional<PackagePath>& path) {
    return path ? std::pair(path->archive, path->names_member) : std::pair(std::string(), false);
  };
  for (const std::string& typed : options.inputs) {
    auto package = package_named(options, typed);
    if (batches.empty() || key(batches.back().package) != key(package))
      batches.push_back({std::move(package)});
    batches.back().paths.push_back(typed);
  }
  return batches;
}

void absorb(Report& all, Report part) {
  std::ranges::move(part.targets, std::back_inserter(all.targets));
  std::ranges::move(part.problems, std::back_inserter(all.problems));
}

Report check_package(const Options& options, const Batch& batch, const ProgressCallback& progress) {
  TargetFiles::of(options);  // A bad --root is no fault of this package's.
  PackagePath path = *batch.package;
  Report all;
  // An image is opened once for each of its architectures.
  for (size_t count = 1; path.variant < count; ++path.variant) {
    std::optional<TargetFiles> target;
    try {
      target.emplace(options, path);
    } catch (const FormatError& error) {
      absorb(all, {{damaged_package(path.archive, error.what())}, {}});
      break;
    } catch (const UsageError& error) {
      all.problems.emplace_back(error.what());
      break;
    }
    const CheckSetup setup(options, *target);
    absorb(all, judge_package(*target->package, setup.checker, path.names_member ? batch.paths : Strings(),
                              progress));
    if (!path.names_member) count = target->package->variants.size();
  }
  return all;
}

// Most archives are source code or data.
Report check_archive(const Options& options, const std::string& typed, const ProgressCallback& progress) {
  try {
    const std::string_view name = base_name(typed);
    const Content kind = container_by_name(name);
    const auto file = TargetFiles::disk().read(typed);
    if (!file) throw UsageError(describe_io_error(TargetFiles::disk(), typed, file.error));
    const bool is_package = kind == Content::Package || kind == Content::OtherPackage;
    if (!is_package && !holds_native_code(name, file->bytes)) return {};
    if (const auto package = package_named(options, typed);
        package && (kind == Content::Package || packing_of(name) == Packing::Tarball))
      return check_package(options, {package, {typed}}, progress);
    return {{}, {typed + ": not examined: ldwhy cannot judge the native code in it until it is unpacked"}};
  } catch (const FormatError& error) {
    return {{}, {format("{}: not examined: {}", typed, error.what())}};
  } catch (const UsageError& error) {
    return {{}, {error.what()}};
  }
}

Report check_files(const Options& options, const Batch& batch, const ProgressCallback& progress) {
  Strings archives;
  Report report =
      check_paths(CheckSetup::open(options).checker, batch.paths,
                  {.progress = progress, .follows_links = true, .on_archive = [&](const std::string& typed) {
                     archives.push_back(typed);
                   }});
  for (const std::string& typed : archives) absorb(report, check_archive(options, typed, progress));
  return report;
}

Report check_all(const Options& options) {
  ProgressLine progress;
  Report all;
  for (const Batch& batch : sort_into_batches(options))
    absorb(all, (batch.package ? check_package : check_files)(options, batch, std::ref(progress)));
  release_mapped_pages();
  return all;
}

}  // namespace

int check_command(CommandLine& line) {
  line.inputs("PATH", "Programs, libraries, folders, wheels, conda and Debian packages, and image tarballs");
  line.check_options();
  const Options& options = line.parse();

  options.policy();  // A bad --ignore is refused before the work.
  return deliver(check_all(options), options);
}

}  // namespace ldwhy
