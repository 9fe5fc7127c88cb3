#include "commands/packages/package_report.hpp"
#include "commands/packages/system/installation.hpp"
#include "commands/packages/system/ties.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/packages.hpp"
#include "findings/facts/plugins.hpp"
#include "inventory/system/databases.hpp"
#include "support/memo.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::vector<Relation> optional_dependencies_of(const FileTree& files, const Package& package) {
  std::vector<Relation> relations;
  const std::vector<SystemPackage> installed = installed_if_readable(files, package.manager);
  for (const SystemPackage& record : installed) {
    if (record.name != package.name) continue;
    for (const auto* list : {&record.recommended, &record.suggested}) {
      for (const Dependency& dependency : *list) append(relations, dependency);
    }
  }
  std::erase_if(relations,
                [&](const Relation& relation) { return has(installed, relation.name, &Package::name); });
  return relations;
}

class Excuses {
 public:
  explicit Excuses(const Inventory& inventory) : inventory_(inventory), files_(inventory.system.files) {}

  // The reason why an error of a file that the system has installed is only a warning, if there is one.
  Fact find(const Target& target, const Finding& finding) const {
    const bool lacks_library = finding.cause == Cause::NotInstalled && finding.chain.size() <= 1;
    const bool lacks_symbols = finding.lacking == Lacking::Symbols && is_for_linking(target.path) &&
                               is_for_linking(finding.object) &&
                               (finding.cause == Cause::Underlinked || finding.cause == Cause::NeverDefined ||
                                finding.cause == Cause::Unexplained ||
                                (finding.confidence == Confidence::Likely && finding.object != target.path));
    const Owner owner = lacks_library || lacks_symbols
                            ? inventory_.owners.of(files_.from_user_path(finding.object), true)
                            : std::nullopt;
    if (!owner || !owner->is_of_system()) return {};
    if (lacks_symbols) return fact::is_left_to_programs();
    const Strings names = names_where(
        absent_.get(owner->name, [&] { return optional_dependencies_of(files_, *owner); }),
        [&](const Relation& one) {
          return stands_for_library(one, finding.missing) || is_likely_to_hold(one, finding.missing);
        });
    return names.empty() ? Fact() : fact::suggestion_may_hold(names);
  }

 private:
  bool is_for_linking(const std::string& user_path) const {
    const std::string path = files_.from_user_path(user_path);
    return base_name(path).starts_with("lib") && private_folders_above(files_, path).empty() &&
           base_name(directory_of(path)) != "jni";
  }

  const Inventory& inventory_;
  const FileTree& files_;
  Memo<std::vector<Relation>> absent_;
};

}  // namespace

void excuse_installed_packages(const Inventory& inventory, Report& report, const Installation* examined) {
  const Excuses excuses(inventory);
  for (Target& target : report.targets) {
    // A file that the user names is one that is wanted.
    if (target.loaded || !has_error(target.findings)) continue;
    for (Finding& finding : target.findings) {
      if (!is_error(finding) || (examined && examined->holder_of(finding.object))) continue;
      if (const Fact excuse = excuses.find(target, finding)) {
        finding.severity = Severity::Warning;
        finding.add(excuse);
      }
    }
    if (!has_error(target.findings)) target.verdict = Verdict::Loads;
  }
}

}  // namespace ldwhy
