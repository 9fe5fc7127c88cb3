#include "cli/setup.hpp"

#include "cli/gpu_options.hpp"
#include "commands/packages/bundles/appimage.hpp"
#include "commands/packages/bundles/pyinstaller.hpp"
#include "commands/packages/system/installation.hpp"
#include "files/disk_tree.hpp"
#include "files/root_tree.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "loader/windows/paths.hpp"
#include "os/arguments.hpp"
#include "os/native_paths.hpp"
#include "os/parallel.hpp"
#include "python/environment.hpp"
#include "python/shims.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kSmallestPage = 4096;

MachineSettings machine_settings(const Options& options, const TargetFiles& target) {
  if (options.page_size != 0 &&
      (options.page_size < kSmallestPage || !std::has_single_bit(options.page_size))) {
    throw UsageError(format("--page-size {}: not a power of two from 4096 up", options.page_size));
  }
  MachineSettings settings{.variables = target.is_elsewhere ? Variables() : Variables::of_this_process(),
                           .cpu_level = options.cpu,
                           .page_size = options.page_size,
                           .is_elsewhere = target.is_elsewhere,
                           .gpu = gpu_settings(options)};
  for (const std::string& setting : target.variables) {
    const size_t equals = setting.find('=');
    if (equals != std::string::npos)
      settings.variables.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  for (const std::string& setting : options.variables) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos || equals == 0)
      throw UsageError(format("--env {}: expected NAME=VALUE", setting));
    settings.variables.set(with_usual_name(setting.substr(0, equals)), setting.substr(equals + 1));
  }
  if (target.package) apply_bootloader(*target.package, settings.variables);
  if (target.package && target.package->appimage) {
    for (const auto& [name, value] : target.package->appimage->launch.variables)
      settings.variables.set(name, value);
  }
  return settings;
}

Strings named_folders(const char* option, const Strings& typed_paths, const FileTree& files) {
  Strings folders;
  for (const std::string& typed : typed_paths) {
    folders.push_back(files.from_user_path(typed));
    if (!files.is_directory(folders.back())) throw UsageError(format("{} {}: no such folder", option, typed));
  }
  return folders;
}

CheckSettings check_settings(const Options& options, const TargetFiles& target, const TargetSystem& system) {
  CheckSettings settings{
      .host = options.host.empty() ? "" : find_program(options.host, system),
      .earlier_openings = {},
      .audit = options.audit,
      .python = options.python.empty() ? "" : find_program(options.python, system),
      .judges_package = target.package && target.package->goes_into_environment(),
      .dll_directories = named_folders("--dll-directory", options.dll_directories, system.files)};
  if (target.package && target.package->installation) {
    for (const NamedPackage& named : target.package->installation->named)
      settings.system_package_files.push_back(named.members);
  }
  for (const auto& [typed, global] : options.earlier_files) {
    const bool is_path = has_slash(from_native_path(typed));
    const std::string path = system.files.from_user_path(is_path ? typed : "./" + typed);
    // A bare name that is not a file here is searched for, as dlopen would.
    settings.earlier_openings.push_back({is_path || system.files.exists(path) ? path : typed, global});
  }
  if (target.package) judge_in_bootloader(*target.package, settings);
  return settings;
}

[[noreturn]] void ask_for_member(const OpenPackage& package) {
  const auto is_code = [&](const std::string& path) {
    return starts_like_machine_code(package.files->read_head(path, kHeadSize).or_empty());
  };
  Strings files = package.appimage ? Strings{package.appimage->launch.program} : Strings();
  append(files, package.members);
  for (const Jar& jar : package.jars) append(files, jar.natives);
  const auto example = std::ranges::find_if(files, is_code);
  if (example == files.end()) throw UsageError(package.archive + ": holds no program or shared library");
  throw UsageError(format("{} is a package; name one file in it, such as {}", package.archive,
                          shell_quoted(package.files->to_user_path(*example))));
}

Destination destination_of(const Options& options, const TargetFiles& machine) {
  if (options.python.empty()) return {};
  // The other options may name files of the package, which is not there yet.
  Options bare;
  bare.variables = options.variables;
  const CheckSetup setup(bare, machine);
  const PythonEnvironment python =
      environment_named(setup.system, find_program(options.python, setup.system));
  const std::string usual = usual_site_folder(python.prefix, python.version);
  return {.prefix = python.prefix,
          .site_packages = python.site_folders.empty() ? usual : python.site_folders[0],
          .is_windows = python.is_windows};
}

OpenPackage open_on_target(const Options& options, const PackagePath& path) {
  const TargetFiles& machine = TargetFiles::of(options);
  Destination destination =
      path.format == Packing::SystemPackage ? Destination() : destination_of(options, machine);
  destination.may_stand_in = may_stand_in(options);
  return open_package(path, TargetFiles::disk(), machine.files(), destination);
}

}  // namespace

bool may_stand_in(const Options& options) {
  return options.root.empty() && options.python.empty() && options.host.empty();
}

const FileTree& TargetFiles::disk() {
  // Never destroyed: freeing what it remembers would only delay the exit.
  static const FileTree* const tree = new RememberingTree(*new DiskTree);
  return *tree;
}

const TargetFiles& TargetFiles::of(const Options& options) {
  set_thread_count(options.threads);
  static const TargetFiles* const target = new TargetFiles(options);
  return *target;
}

TargetFiles::TargetFiles(const Options& options) : is_elsewhere(!options.root.empty()) {
  if (options.root.empty()) return;
  const auto archive = find_package(disk(), options.root);
  if (!archive) {
    root_ = std::make_unique<RootTree>(disk(), options.root);
    return;
  }
  if ((archive->format != Packing::Tarball && archive->format != Packing::ImageFolder) ||
      archive->names_member) {
    throw UsageError(format("--root {}: neither a folder nor a tarball", options.root));
  }
  try {
    package = open_root(*archive, disk());
  } catch (const FormatError& error) {
    throw UsageError(format("--root {}: {}", options.root, error.what()));
  }
  variables = package->variables;
}

TargetFiles::TargetFiles(const Options& options, const PackagePath& path)
    : TargetFiles(options, open_on_target(options, path)) {}

TargetFiles::TargetFiles(const Options& options, OpenPackage opened) : package(std::move(opened)) {
  const TargetFiles& machine = of(options);
  const bool is_root = package->kind == OpenPackage::Kind::Root;
  is_elsewhere = is_root || package->stand_in || machine.is_elsewhere;
  variables = is_root ? package->variables : machine.variables;
  if (package->appimage) apply_launcher(*package, machine_settings(options, *this).variables);
}

TargetFiles::TargetFiles(const TargetFiles& below, const PackagePath& path)
    : package(open_package(path, disk(), below.files(), {.prefix = "/(plugin)"})),
      is_elsewhere(below.is_elsewhere),
      variables(below.variables) {}

std::string find_program(const std::string& typed, const TargetSystem& system) {
  std::string path = system.files.from_user_path(typed);
  // Windows' shells add .exe to a path too.
  if (!system.files.exists(path) && system.files.exists(program_file_name(path)))
    path = program_file_name(path);
  if (!has_slash(from_native_path(typed)) && !system.files.exists(path)) {
    const Variables& variables = system.settings.variables;
    const std::string found =
        find_in_folders(folders_of_path(variables.is_set("PATH") ? variables.get("PATH") : kDefaultPath),
                        program_file_name(typed),
                        [&](const std::string& candidate) { return system.files.exists(candidate); });
    if (!found.empty()) path = found;
  }
  const bool may_be_shim =
      starts_with_any(base_name(path), {"python", "pypy"}) && !system.files.is_directory(path);
  return may_be_shim ? interpreter_behind(system, path) : path;
}

CheckSetup::CheckSetup(const Options& options, const TargetFiles& target)
    : system(target.files(), machine_settings(options, target)),
      inventory(system, named_folders("--search", options.search_trees, system.files)),
      checker(inventory, check_settings(options, target, system)),
      policy(options.policy()) {
  for (const std::string& typed : target.package ? Strings() : options.inputs) {
    if (const std::string path = system.files.from_user_path(typed); system.files.is_directory(path))
      inventory.scanned_trees.push_back(system.files.canonical(path));
  }
  if (target.package) turn_to(*target.package);
  if (target.package && target.package->appimage) appimage = &*target.package;
}

void CheckSetup::turn_to(const OpenPackage& package) {
  if (package.kind == OpenPackage::Kind::Root) return inventory.set_package_folders({});
  Strings folders;
  const auto& installation = package.installation;
  for (const std::string& member :
       installation ? installation->members_within_reach(installation->holder_of(package.archive)->record)
                    : package.members) {
    if (is_shared_library_name(base_name(member))) folders.emplace_back(directory_of(member));
  }
  inventory.set_package_folders(without_repeats(std::move(folders)));
}

const CheckSetup& CheckSetup::open(const Options& options) {
  static const CheckSetup* const setup = new CheckSetup(options, TargetFiles::of(options));
  return *setup;
}

std::optional<PackagePath> package_named(const Options& options, const std::string& typed) {
  auto path = find_package(TargetFiles::disk(), typed);
  if (!path) path = find_appdir(TargetFiles::disk(), typed);
  if (!path || options.root.empty()) return path;
  // Inside the root a symlink may end at another file than it does on this machine.
  const FileTree& files = TargetFiles::of(options).files();
  const bool is_same_there = files.status(files.from_user_path(path->archive)).or_empty().id ==
                             TargetFiles::disk().status(path->archive).or_empty().id;
  return is_same_there && files.from_user_path(path->archive) != "/" ? path : std::nullopt;
}

const CheckSetup& setup_holding(const Options& options, const std::string& typed) {
  const auto path = package_named(options, typed);
  if (!path) return CheckSetup::open(options);
  try {
    static const TargetFiles target(options, *path);
    if (!path->names_member) ask_for_member(*target.package);
    static const CheckSetup setup(options, target);
    return setup;
  } catch (const FormatError& error) {
    throw UsageError(format("{}: {}", path->archive, error.what()));
  }
}

}  // namespace ldwhy
