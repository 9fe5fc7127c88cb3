#include "cli/target_files.hpp"

#include "cli/check_setup.hpp"
#include "files/root_tree.hpp"
#include "python/environment.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/parallel.hpp"

namespace ldwhy {
namespace {

Destination destination_of(const Options& options, const TargetFiles& machine) {
  if (options.python.empty()) return {};
  // The other options may name files of the package, which is not there yet.
  Options bare;
  bare.variables = options.variables;
  const CheckSetup setup(bare, machine);
  const PythonEnvironment python =
      environment_named(setup.system, find_program(options.python, setup.system));
  const std::string usual = format("{}/lib/python{}/site-packages", python.prefix, python.version);
  return {python.prefix, python.site_folders.empty() ? usual : python.site_folders[0]};
}

}  // namespace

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
  if (archive->format != PackageFormat::Tarball || archive->names_member) {
    throw UsageError(format("--root {}: neither a folder nor a tarball", options.root));
  }
  try {
    package = open_root(archive->archive, disk());
  } catch (const FormatError& error) {
    throw UsageError(format("--root {}: {}", options.root, error.what()));
  }
  variables = package->variables;
}

TargetFiles::TargetFiles(const Options& options, const PackagePath& path) {
  const TargetFiles& machine = of(options);
  package =
      open_package(path, disk(), machine.files(),
                   path.format == PackageFormat::Deb ? Destination() : destination_of(options, machine));
  const bool is_root = package->kind == OpenPackage::Kind::Root;
  is_elsewhere = is_root || machine.is_elsewhere;
  variables = is_root ? package->variables : machine.variables;
}

}  // namespace ldwhy
