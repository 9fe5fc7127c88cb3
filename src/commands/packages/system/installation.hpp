#pragma once

#include <deque>
#include <exception>
#include <functional>

#include "commands/packages/open_package.hpp"
#include "inventory/system/system_package.hpp"

namespace ldwhy {

// One of the packages that the user named.
struct NamedPackage {
  std::string archive;  // As typed.
  SystemPackage record{};
  Strings members{};  // Its regular files, sorted.
};

// What packages declare and the system lacks. Each is one of a choice, if there is one.
struct AbsentDependencies {
  std::vector<Relation> required{};
  std::vector<Relation> recommended{};
  std::vector<Relation> suggested{};
};

// The packages of a system, once those that were named together are installed on it.
class Installation {
 public:
  Installation() = default;
  Installation(const Installation&) = delete;
  Installation& operator=(const Installation&) = delete;

  std::deque<NamedPackage> named;
  std::deque<SystemPackage> others;
  PackageIndex index;                                           // Of both.
  std::map<std::string, std::string> owners_of_outdated_files;  // By file name.

  // Of a path as a report has it. Null if it lies in none of those that were named.
  const NamedPackage* holder_of(std::string_view user_path) const;
  // What would serve `user`. Only a version that is too old does not: a newer one is there to be judged.
  std::vector<const SystemPackage*> meeting(const SystemPackage& user, const Dependency& dependency) const;
  // The package, and all that is there of what it requires, directly or not.
  std::vector<const SystemPackage*> closure_of(const SystemPackage& package) const;
  // Its own, and the requirements of the named packages in its closure.
  AbsentDependencies absent_for(const SystemPackage& package, const FileTree& files) const;
  // The regular files of the named packages in its closure, its own first.
  Strings members_within_reach(const SystemPackage& package) const;
};

// Both by their positions among the archives.
using OpenPackages = std::map<size_t, OpenPackage>;
using Failures = std::map<size_t, std::exception_ptr>;

// Opens packages of dpkg, rpm, apk and pacman as if all were installed. Those that cannot be together get
// trees of their own, and `visit` is shown those of one tree at a time. Returns what open_package would
// throw.
Failures open_together(const Strings& archives, const FileTree& system, bool may_stand_in,
                       const std::function<void(OpenPackages)>& visit);

}  // namespace ldwhy
