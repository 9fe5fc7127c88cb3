#pragma once

#include <optional>

#include "files/file_tree.hpp"
#include "inventory/file_lists.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// By the names of the records in site-packages, conda-meta or dpkg's folder.
std::vector<Package> packages_recorded_in(const FileTree& files, const std::string& folder,
                                          Package::Manager manager);

// As its INSTALLER file has it, in lower case.
std::string installer_of(const FileTree& files, const Package& wheel);
// A distribution's own Python package, which pip must not touch.
bool is_installed_by_system(const FileTree& files, const Package& package);
// Not so for the RECORD that a conda package carries, of the wheel that it was built from.
bool is_installed_by_pip(const FileTree& files, const Package& wheel);

// Which package a file came from, by the system's database, wheels' RECORD files and conda-meta.
class Owners {
 public:
  explicit Owners(const FileTree& files) : files_(files) {}

  // The packages of the Python environment or conda prefix that claim this file; more than one is a fault.
  const std::vector<Package>& in_environment(const std::string& path) const;
  // The first of those, or else with `asks_system` the system's, which takes reading the list of every file.
  std::optional<Package> of(const std::string& path, bool asks_system) const;

 private:
  const FileLists& manifests(const std::string& folder, Package::Manager manager) const;
  std::vector<Package> find_in_environment(const std::string& path) const;
  std::optional<Package> find_in_system(const std::string& path) const;

  const FileTree& files_;
  Memo<std::unique_ptr<FileLists>> manifests_;
  Memo<std::vector<Package>> environment_owners_;
  Memo<std::optional<Package>> system_owners_;
};

}  // namespace ldwhy
