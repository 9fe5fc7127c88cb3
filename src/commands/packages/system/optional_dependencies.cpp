#include "commands/packages/package_report.hpp"
#include "commands/packages/system/ties.hpp"
#include "findings/facts/packages.hpp"
#include "inventory/system/databases.hpp"
#include "support/memo.hpp"

namespace ldwhy {
namespace {

std::vector<Relation> optional_dependencies_of(const FileTree& files, const Package& package) {
  std::vector<Relation> relations;
  for (const SystemPackage& record : installed_if_readable(files, package.manager, package.name)) {
    for (const auto* list : {&record.recommended, &record.suggested}) {
      for (const Dependency& dependency : *list) append(relations, dependency);
    }
  }
  std::erase_if(relations, [&](const Relation& relation) {
    return !installed_if_readable(files, package.manager, relation.name).empty();
  });
  return relations;
}

}  // namespace

void allow_for_optional_dependencies(const Inventory& inventory, Report& report) {
  const FileTree& files = inventory.system.files;
  const Memo<std::vector<Relation>> absent;
  for (Target& target : report.targets) {
    // A file that the user names is one that is wanted.
    if (target.loaded || !has_error(target.findings)) continue;
    for (Finding& finding : target.findings) {
      if (!is_error(finding) || finding.cause != Cause::NotInstalled || finding.chain.size() > 1) continue;
      const Owner owner = inventory.owners.of(files.from_user_path(finding.object), true);
      if (!owner || !owner->is_of_system()) continue;
      const Strings names = names_where(
          absent.get(owner->name, [&] { return optional_dependencies_of(files, *owner); }),
          [&](const Relation& one) {
            return stands_for_library(one, finding.missing) || is_likely_to_hold(one, finding.missing);
          });
      if (names.empty()) continue;
      finding.severity = Severity::Warning;
      finding.add(fact::suggestion_may_hold(names));
    }
    if (!has_error(target.findings)) target.verdict = Verdict::Loads;
  }
}

}  // namespace ldwhy
