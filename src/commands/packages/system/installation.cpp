#include "commands/packages/system/installation.hpp"

#include <set>

#include "commands/packages/system/unpacked.hpp"
#include "os/native_paths.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_new_enough(const SystemPackage& package, const Relation& relation) {
  if (package.name != relation.name || package.version.empty() || is_runtime_package(relation.name) ||
      relation.comparison.starts_with('<'))
    return true;
  return package.meets(
      {relation.name, relation.comparison == "=" ? ">=" : relation.comparison, relation.version});
}

}  // namespace

const NamedPackage* Installation::holder_of(std::string_view user_path) const {
  const std::string path = from_native_path(std::string(user_path));
  for (const NamedPackage& package : named) {
    if (is_within(path, from_native_path(package.archive))) return &package;
  }
  return nullptr;
}

std::vector<const SystemPackage*> Installation::meeting(const SystemPackage& user,
                                                        const Dependency& dependency) const {
  std::vector<const SystemPackage*> found;
  for (const Relation& relation : dependency) {
    for (const SystemPackage* package : index.offering(relation.name, user.architecture)) {
      if (is_new_enough(*package, relation)) add_once(found, package);
    }
  }
  return found;
}

std::vector<const SystemPackage*> Installation::closure_of(const SystemPackage& package) const {
  std::vector<const SystemPackage*> reached{&package};
  std::set<const SystemPackage*> seen{&package};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Dependency& dependency : reached[i]->required) {
      for (const SystemPackage* other : meeting(*reached[i], dependency)) {
        if (seen.insert(other).second) reached.push_back(other);
      }
    }
  }
  return reached;
}

AbsentDependencies Installation::absent_for(const SystemPackage& package, const FileTree& files) const {
  const auto is_present_file = [&](const Relation& relation) {
    return is_absolute(relation.name) && files.exists(relation.name);
  };
  const auto add_absent = [&](const SystemPackage& user, const std::vector<Dependency>& dependencies,
                              std::vector<Relation>& absent) {
    for (const Dependency& dependency : dependencies) {
      if (meeting(user, dependency).empty() && std::ranges::none_of(dependency, is_present_file))
        append(absent, dependency);
    }
  };
  AbsentDependencies absent;
  // The system's own manager has seen to what its packages require.
  for (const SystemPackage* user : closure_of(package)) {
    if (has(named, user, [](const NamedPackage& one) { return &one.record; }))
      add_absent(*user, user->required, absent.required);
  }
  add_absent(package, package.recommended, absent.recommended);
  add_absent(package, package.suggested, absent.suggested);
  return absent;
}

Strings Installation::members_within_reach(const SystemPackage& package) const {
  Strings members;
  for (const SystemPackage* reached : closure_of(package)) {
    for (const NamedPackage& one : named) {
      if (&one.record == reached) append(members, one.members);
    }
  }
  return members;
}

}  // namespace ldwhy
