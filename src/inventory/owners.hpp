#pragma once

#include <optional>

#include "files/file_tree.hpp"
#include "support/memo.hpp"

namespace ldwhy {

struct Package {
  enum class Manager : uint8_t { Dpkg, Pip, Conda };

  Manager manager = Manager::Dpkg;
  std::string name;
  std::string version;
  std::string manifest{};  // The file that lists its contents.

  // "package libudev1 252.39", "conda package libtorch 2.3.1".
  std::string describe() const;
  std::string reinstall_command() const;
  std::string upgrade_command() const;
};

// By the names of the records in site-packages, conda-meta or dpkg's folder.
std::vector<Package> packages_recorded_in(const FileTree& files, const std::string& folder,
                                          Package::Manager manager);

// Which package a file came from, by dpkg's database, wheels' RECORD files and conda-meta.
class Owners {
 public:
  explicit Owners(const FileTree& files) : files_(files) {}

  // The packages of the Python environment or conda prefix that claim this file; more than one is a fault.
  const std::vector<Package>& in_environment(const std::string& path) const;
  // Dearer, because it reads the list of every file on the system.
  const std::optional<Package>& in_dpkg(const std::string& path) const;

 private:
  struct Manifest {
    Package package;
    FileContent content;
  };
  const std::vector<Manifest>& manifests(const std::string& folder, Package::Manager manager) const;
  std::vector<Package> find_in_environment(const std::string& path) const;
  std::optional<Package> find_in_dpkg(const std::string& path) const;

  const FileTree& files_;
  Memo<std::vector<Manifest>> manifests_;
  Memo<std::vector<Package>> environment_owners_;
  Memo<std::optional<Package>> dpkg_owners_;
};

}  // namespace ldwhy
