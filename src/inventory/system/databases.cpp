#include "inventory/system/databases.hpp"

#include <array>

#include "formats/rpm/database.hpp"
#include "inventory/system/descriptions.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Manager = Package::Manager;
using Tool = Distribution::Installer;

// Of one manager's, the first that is there counts: a converted database may leave the older form behind.
constexpr auto kDatabases = std::to_array<std::pair<Manager, const char*>>({
    {Manager::Dpkg, "/var/lib/dpkg/status"},
    {Manager::Rpm, "/usr/lib/sysimage/rpm/rpmdb.sqlite"},
    {Manager::Rpm, "/var/lib/rpm/rpmdb.sqlite"},
    {Manager::Rpm, "/usr/lib/sysimage/rpm/Packages.db"},
    {Manager::Rpm, "/var/lib/rpm/Packages.db"},
    {Manager::Rpm, "/usr/lib/sysimage/rpm/Packages"},
    {Manager::Rpm, "/var/lib/rpm/Packages"},
    {Manager::Apk, "/lib/apk/db/installed"},
    {Manager::Apk, "/usr/lib/apk/db/installed"},
    {Manager::Pacman, "/var/lib/pacman/local"},
});

constexpr auto kSignsOfInstallers = std::to_array<std::pair<Tool, const char*>>({
    {Tool::Apt, "/usr/bin/apt-get"},
    {Tool::Zypper, "/usr/bin/zypper"},
    {Tool::Dnf, "/usr/bin/dnf"},
    {Tool::Microdnf, "/usr/bin/microdnf"},
    {Tool::Tdnf, "/usr/bin/tdnf"},
    {Tool::Yum, "/usr/bin/yum"},
});

std::vector<SystemPackage> installed_by_rpm(const FileTree& files, const std::string& database,
                                            std::string_view only_name) try {
  std::vector<SystemPackage> packages;
  const FileContent file = files.read_if_present(database);
  if (file.bytes.empty()) return packages;
  for (const std::string& bytes :
       headers_in_rpm_database(file.bytes, files.read(database + "-wal").or_empty().bytes)) {
    const RpmHeader header(bytes);
    if (only_name.empty() || header.text(RpmTag::Name) == only_name)
      packages.push_back(package_in_rpm_header(header));
  }
  return packages;
} catch (const FormatError& error) {
  throw UsageError(format("{}: cannot be read: {}", files.to_user_path(database), error.what()));
}

std::vector<SystemPackage> installed_by_pacman(const FileTree& files, const std::string& database,
                                               std::string_view only_name) {
  std::vector<SystemPackage> packages;
  for (const DirectoryEntry& entry : files.list(database).or_empty()) {
    const std::string folder = join_path(database, entry.name);
    if (!entry.name.starts_with(only_name) || !files.is_directory(folder)) continue;
    packages.push_back(package_in_pacman_database(files.read_if_present(join_path(folder, "desc")).bytes,
                                                  files.read_if_present(join_path(folder, "files")).bytes));
    packages.back().manifest = folder;
  }
  return packages;
}

}  // namespace

std::string database_of(const FileTree& files, Package::Manager manager) {
  for (const auto& [keeper, path] : kDatabases) {
    if (keeper == manager && files.exists(path)) return path;
  }
  return "";
}

std::vector<SystemPackage> installed_by(const FileTree& files, Package::Manager manager,
                                        std::string_view only_name) {
  const std::string database = database_of(files, manager);
  if (database.empty()) return {};
  std::vector<SystemPackage> packages =
      manager == Manager::Rpm      ? installed_by_rpm(files, database, only_name)
      : manager == Manager::Pacman ? installed_by_pacman(files, database, only_name)
      : manager == Manager::Apk    ? packages_in_apk_database(files.read_if_present(database).bytes)
                                   : packages_in_dpkg_status(files.read_if_present(database).bytes);
  std::erase_if(packages, [&](const SystemPackage& package) {
    return package.name.empty() || (!only_name.empty() && package.name != only_name);
  });
  for (SystemPackage& package : packages) {
    if (manager == Manager::Rpm || manager == Manager::Apk)
      package.manifest = format("{}/{}-{}.{}", database, package.name, package.version, package.architecture);
  }
  return packages;
}

std::vector<SystemPackage> installed_if_readable(const FileTree& files, Package::Manager manager,
                                                 std::string_view only_name) try {
  return installed_by(files, manager, only_name);
} catch (const UsageError&) {
  return {};
}

bool is_managed_by(const FileTree& files, Package::Manager manager) {
  if (database_of(files, manager).empty()) return false;
  const Tool tool = distribution_of(files).installer;
  return tool == Tool::Unknown || tool == distribution_with(files, manager).installer;
}

Distribution distribution_with(const FileTree& files, Package::Manager manager) {
  if (manager == Manager::Dpkg) return {Tool::Apt};
  if (manager != Manager::Rpm) return {manager == Manager::Apk ? Tool::Apk : Tool::Pacman};
  const Tool tool = distribution_of(files).installer;
  return {has(std::array{Tool::Yum, Tool::Microdnf, Tool::Tdnf, Tool::Zypper}, tool) ? tool : Tool::Dnf};
}

Distribution distribution_of(const FileTree& files) {
  const auto file = files.read("/etc/os-release");
  Distribution distribution =
      read_os_release((file ? *file : files.read("/usr/lib/os-release").or_empty()).bytes);
  // Minimal images have the same os-release.
  if (distribution.installer == Tool::Dnf && !files.exists("/usr/bin/dnf") &&
      files.exists("/usr/bin/microdnf"))
    distribution.installer = Tool::Microdnf;
  if (distribution.installer != Tool::Unknown) return distribution;
  for (const auto& [tool, program] : kSignsOfInstallers) {
    // Some systems of rpm have an apt-get of their own, with other names of packages.
    if (files.exists(program) &&
        !database_of(files, tool == Tool::Apt ? Manager::Dpkg : Manager::Rpm).empty())
      return tool == Tool::Apt ? read_os_release("ID=debian") : Distribution{tool};
  }
  if (!database_of(files, Manager::Apk).empty()) return {Tool::Apk};
  return {database_of(files, Manager::Pacman).empty() ? Tool::Unknown : Tool::Pacman};
}

}  // namespace ldwhy
