#pragma once

#include "files/file_tree.hpp"
#include "inventory/system/system_package.hpp"
#include "knowledge/distributions.hpp"

// What a system's own package manager has installed.
namespace ldwhy {

inline constexpr const char* kDpkgLists = "/var/lib/dpkg/info";

// The file or folder that holds the records. Empty if the system has none.
std::string database_of(const FileTree& files, Package::Manager manager);

// Each `manifest` is a path below that: for rpm and apk, which keep all in one file, it is only a name.
// With `only_name`, just the packages of that name. Throws UsageError if the database cannot be read.
std::vector<SystemPackage> installed_by(const FileTree& files, Package::Manager manager,
                                        std::string_view only_name = "");

// For what is only advice, and no reason to stop.
std::vector<SystemPackage> installed_if_readable(const FileTree& files, Package::Manager manager,
                                                 std::string_view only_name = "");

// Whether it is the system's own, and no tool that was installed beside that.
bool is_managed_by(const FileTree& files, Package::Manager manager);

// By os-release, or else by the installer or database that is there.
Distribution distribution_of(const FileTree& files);
// That, if it goes with the manager, and otherwise the manager's usual one.
Distribution distribution_with(const FileTree& files, Package::Manager manager);

}  // namespace ldwhy
