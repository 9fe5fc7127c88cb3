#pragma once

#include "cli/options.hpp"
#include "commands/packages/open_package.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// The files of the target machine: this one's, or those of --root, with at most one package installed.
class TargetFiles {
 public:
  // It lives until the process ends. Throws UsageError.
  static const TargetFiles& of(const Options& options);
  // Throws as open_package does.
  TargetFiles(const Options& options, const PackagePath& path);
  TargetFiles(const Options& options, OpenPackage opened);
  // The same with one more package, in a prefix of its own. `below` must outlive it.
  TargetFiles(const TargetFiles& below, const PackagePath& path);

  const FileTree& files() const { return package ? *package->files : root_ ? *root_ : disk(); }
  static const FileTree& disk();

  std::optional<OpenPackage> package;
  bool is_elsewhere = false;
  Strings variables;  // What an image sets, each as NAME=VALUE.

 private:
  explicit TargetFiles(const Options& options);

  std::unique_ptr<FileTree> root_;
};

// The target machine that the options describe, ready to be asked. Throws UsageError for a bad option.
class CheckSetup {
 public:
  // It lives until the process ends: unmapping thousands of files one by one would take longer than a scan.
  static const CheckSetup& open(const Options& options);
  CheckSetup(const Options& options, const TargetFiles& target);

  // Has the diagnosis look among this package's files. It must lie in the system's tree.
  void turn_to(const OpenPackage& package);

  TargetSystem system;
  Inventory inventory;
  Checker checker;
  Policy policy;
  const OpenPackage* appimage = nullptr;  // If the files are those of one.
};

// Whether the options leave open which system a package is for.
bool may_stand_in(const Options& options);

// A bare name that is not a file here is looked up as a shell would.
std::string find_program(const std::string& typed, const TargetSystem& system);

// The package that `typed` is or lies in, unless that is the --root, whose files are named like any others.
std::optional<PackagePath> package_named(const Options& options, const std::string& typed);

// The setup in which `typed` names one file, which may be a member of a package. Throws UsageError.
const CheckSetup& setup_holding(const Options& options, const std::string& typed);

}  // namespace ldwhy
