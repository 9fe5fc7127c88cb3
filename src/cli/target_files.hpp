#pragma once

#include "cli/options.hpp"
#include "commands/packages/open_package.hpp"
#include "files/disk_tree.hpp"

namespace ldwhy {

// The files of the target machine: this one's, or those of --root, with at most one package installed.
class TargetFiles {
 public:
  // It lives until the process ends. Throws UsageError.
  static const TargetFiles& of(const Options& options);
  // Throws as open_package does.
  TargetFiles(const Options& options, const PackagePath& path);

  const FileTree& files() const { return package ? *package->files : root_ ? *root_ : disk(); }
  static const FileTree& disk();

  std::optional<OpenPackage> package;
  bool is_elsewhere = false;
  std::vector<std::string> variables;  // What an image sets, each as NAME=VALUE.

 private:
  explicit TargetFiles(const Options& options);

  std::unique_ptr<FileTree> root_;
};

}  // namespace ldwhy
