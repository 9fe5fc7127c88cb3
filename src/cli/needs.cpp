#include "commands/needs/needs.hpp"

#include <deque>

#include "cli/archives.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/frozen_programs.hpp"
#include "cli/names.hpp"
#include "cli/setup.hpp"
#include "commands/packages/bundles/appimage.hpp"
#include "commands/packages/bundles/jar.hpp"
#include "commands/packages/bundles/pyinstaller.hpp"
#include "commands/packages/package_report.hpp"
#include "commands/packages/system/installation.hpp"
#include "os/mapping.hpp"
#include "report/needs/formats.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

Variables launch_variables(OpenPackage& package) {
  Variables variables;
  apply_bootloader(package, variables);
  if (!package.appimage) return variables;
  apply_launcher(package, {});
  for (const auto& [name, value] : package.appimage->launch.variables) variables.set(name, value);
  return variables;
}

// A package in a tree that holds nothing but those that go with it, so that this machine has no say.
struct LonePackage {
  explicit LonePackage(OpenPackage opened)
      : package(std::move(opened)),
        system(*package.files,
               {.variables = launch_variables(package), .cpu_level = "", .is_elsewhere = true}),
        inventory(system, {}),
        checker(inventory, {}) {}

  OpenPackage package;
  TargetSystem system;
  Inventory inventory;
  Checker checker;
};

class Arguments {
 public:
  explicit Arguments(const Options& options)
      : options_(options), checker_(CheckSetup::open(options).checker) {}

  Shipments shipments;

  void add_all() {
    Strings names;
    for (const std::string& typed : options_.inputs) {
      if (const auto package = package_named(options_, typed)) {
        add_package(*package, typed);
      } else if (is_package_name(options_, typed)) {
        names.push_back(typed);
      } else {
        add_path(checker_, typed, settings_, shipments);
      }
    }
    if (options_.inputs.empty() || !names.empty())
      add_installed(checker_, python_for_names(options_, names), names, settings_, shipments);
    add_frozen_libraries();
    for (const std::string& typed : archives_) add_archive(typed);
    add_system_packages();
  }

 private:
  void add_problem(const std::string& typed, std::string problem) {
    shipments.push_back({.checker = &checker_, .typed = typed, .listing = {{}, {std::move(problem)}}});
  }

  void add_frozen_libraries() {
    std::vector<FrozenProgram> programs;
    for (const Shipment& shipment : shipments) {
      if (shipment.checker != &checker_) continue;
      for (const ListedFile& file : shipment.listing.files) {
        if (auto program = frozen_program(checker_.system(), file.typed))
          programs.push_back(std::move(*program));
      }
    }
    const FileTree& files = checker_.system().files;
    for (const FrozenProgram& program : programs) {
      if (program.folder.empty()) {
        add_package(program.as_package(), program.typed);
      } else if (files.exists(program.python)) {
        add_path(checker_, files.to_user_path(program.folder), settings_, shipments);
      } else {
        add_problem(program.typed, format("{}: not examined: {} is not there", program.typed,
                                          files.to_user_path(program.python)));
      }
    }
  }

  void add_archive(const std::string& typed) try {
    if (const auto package = package_with_code(options_, typed)) add_package(*package, typed);
  } catch (const UsageError& error) {
    add_problem(typed, error.what());
  }

  void add_package(PackagePath path, const std::string& typed) try {
    if (path.format == Packing::SystemPackage) return waiting_.push_back({path, typed});
    // An image is opened once for each of its architectures.
    for (size_t count = 1; path.variant < count; ++path.variant) {
      const LonePackage& lone = packages_.emplace_back(open_package(path, TargetFiles::disk(), nothing_));
      shipments.push_back(shipment_of(lone.package, lone.checker, typed, path.names_member));
      if (!path.names_member) count = lone.package.variants.size();
    }
  } catch (const std::runtime_error&) {
    add_failure(path, typed, std::current_exception());
  }

  void add_failure(const PackagePath& path, const std::string& typed, const std::exception_ptr& failure) try {
    std::rethrow_exception(failure);
  } catch (const FormatError& error) {
    add_problem(typed, format("{}: not examined: {}", path.archive, error.what()));
  } catch (const UsageError& error) {
    add_problem(typed, error.what());
  }

  void add_system_packages() {
    Strings archives;
    for (const auto& [path, typed] : waiting_) archives.push_back(path.archive);
    const auto add = [&](const OpenPackages& packages) {
      const Checker& checker = packages_.emplace_back(packages.begin()->second).checker;
      for (const auto& [position, package] : packages) {
        const auto& [path, typed] = waiting_[position];
        shipments.push_back(shipment_of(package, checker, typed, path.names_member));
      }
    };
    for (const auto& [position, failure] : open_together(archives, nothing_, false, add))
      add_failure(waiting_[position].first, waiting_[position].second, failure);
  }

  static Shipment shipment_of(const OpenPackage& package, const Checker& checker, const std::string& typed,
                              bool names_member) {
    using enum OpenPackage::Kind;

    const ScanSettings settings{.source = source_of(package)};
    Strings members = package.members;
    append(members, linux_builds_in_jars(package, checker.system()));
    Shipment shipment{.checker = &checker,
                      .kind = package.kind == Root            ? Shipment::Kind::Root
                              : package.kind == SystemPackage ? Shipment::Kind::SystemPackage
                                                              : Shipment::Kind::Package,
                      .typed = typed,
                      .listing = names_member ? list_path(checker, typed, settings)
                                              : list_files(checker, typed, members, settings)};
    if (names_member) return shipment;
    if (package.appimage && package.appimage->real_folder.empty())
      shipment.listing.files.push_back({kAppImageRuntime, typed, true, package.appimage->opened_by_runtime});
    shipment.interpreter_tags = package.interpreter_tags;
    if (const auto& [minor, declared_by] = package.least_glibc; minor != 0)
      shipment.declared_glibc = {
          .version = format("GLIBC_2.{}", minor), .library = "libc.so.6", .declared = declared_by};
    return shipment;
  }

  const Options& options_;
  const Checker& checker_;
  Strings archives_;
  const ScanSettings settings_{
      .follows_links = true, .on_archive = [this](const std::string& typed) { archives_.push_back(typed); }};
  MemoryTree nothing_;
  std::deque<LonePackage> packages_;
  std::vector<std::pair<PackagePath, std::string>> waiting_;  // System packages, and how each was typed.
};

}  // namespace

int needs_command(CommandLine& line) {
  bool shows_all = false;
  line.inputs("PATH|PACKAGE",
              "Programs, libraries, folders, wheels, conda and system packages, AppImages, jars, and "
              "installed Python packages "
              "(default: the active environment)",
              0);
  line.output_options(needs_format_names());
  line.flag("--all", shows_all, "Print every library, version, command and GPU");
  line.threads_option();
  line.python_option();
  const Options& options = line.parse();

  Arguments arguments(options);
  arguments.add_all();
  Needs needs = find_needs(arguments.shipments);
  if (!options.inputs.empty()) needs.inputs = options.inputs;
  append(needs.problems, take_shrunken_files());
  for (const std::string& problem : needs.problems) print_error(problem);
  Terminal terminal = describe_standard_output(options.color);
  terminal.folds = !shows_all;
  write_standard_output(render(needs, options.format, terminal));
  return needs.problems.empty() ? 0 : 2;
}

}  // namespace ldwhy
