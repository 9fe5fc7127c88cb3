#include <set>

#include "commands/packages/package_report.hpp"
#include "commands/packages/system/installation.hpp"
#include "commands/packages/system/ties.hpp"
#include "findings/facts/packages.hpp"
#include "knowledge/distributions.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"

// Libraries that a package finds here, and would not where only its dependencies are installed.
namespace ldwhy {
namespace {

using Manager = Package::Manager;

class DependencyAudit {
 public:
  DependencyAudit(const OpenPackage& package, const Checker& checker)
      : package_(package),
        checker_(checker),
        installation_(*package.installation),
        record_(installation_.holder_of(package.archive)->record),
        absent_(installation_.absent_for(record_, *package.files).required) {
    // What only a plugin needs is often just recommended or suggested.
    std::vector<const SystemPackage*> tops{&record_};
    for (const auto* list : {&record_.required, &record_.recommended, &record_.suggested}) {
      for (const Dependency& dependency : *list) {
        append(declared_, dependency);
        if (list != &record_.required) append(tops, installation_.meeting(record_, dependency));
      }
    }
    for (const SystemPackage* top : tops) {
      for (const SystemPackage* reached : installation_.closure_of(*top)) brought_.insert(reached->name);
    }
    append(declared_, absent_);
  }

  void examine(Target& target) const {
    const std::string path = package_.files->from_user_path(target.path);
    const Binary* binary = checker_.system().open(path).or_empty();
    if (!binary || !binary->is_dynamic() || binary->is_for_windows()) return;
    const auto process = simulate(checker_.system(), checker_.plan_for(path, Depth::Scan).scenario);
    const LoadedObject* user = process->find_by_binary(*binary);
    for (const Request* request : user ? user->requests : std::vector<const Request*>()) {
      if (request->kind != Request::Kind::Needed || !request->object || request->object->path.empty())
        continue;
      if (auto finding = judge(target.path, *binary, request->name, request->object->path))
        target.findings.push_back(std::move(*finding));
    }
  }

 private:
  // Empty if no package is known to have the file.
  std::string holder_of(const std::string& library) const {
    const PackageTree& files = *package_.files;
    if (const NamedPackage* named = installation_.holder_of(files.to_user_path(files.canonical(library))))
      return named->record.name;
    const Owner owner = checker_.inventory().owners.of(library, true);
    return owner && owner->manager == record_.manager ? owner->name : "";
  }

  bool is_given(const std::string& holder) const {
    const auto offers = installation_.index.offering(holder, record_.architecture);
    return brought_.contains(holder) || has(offers, true, &SystemPackage::is_essential);
  }

  std::string name_to_declare(const std::string& holder, const std::string& soname,
                              const Binary& user) const {
    using Tool = Distribution::Installer;
    if (record_.manager == Manager::Rpm || record_.manager == Manager::Apk) {
      const std::string capability = system_package_for(
          {record_.manager == Manager::Rpm ? Tool::Dnf : Tool::Apk}, soname, user.machine());
      if (holder.empty()) return capability;
    }
    if (holder.empty() && record_.manager == Manager::Dpkg)
      return system_package_for(read_os_release("ID=debian"), soname, user.machine());
    return holder;
  }

  std::optional<Finding> judge(const std::string& typed, const Binary& user, const std::string& soname,
                               const std::string& library) const {
    if (is_part_of_c_library(soname) || is_gpu_driver(soname)) return std::nullopt;
    const std::string holder = holder_of(library);
    const std::string wanted = name_to_declare(holder, soname, user);
    if (!wanted.empty() && is_given(wanted)) return std::nullopt;
    // pacman's packages leave out what every Arch system has, which is all that the stand-in does.
    if (package_.stand_in && record_.manager == Manager::Pacman && holder.empty()) return std::nullopt;
    const auto is_tied = [&](const Relation& one) {
      return stands_for_library(one, soname) ||
             (is_likely_to_hold(one, soname) &&
              (holder.empty() || installation_.meeting(record_, {one}).empty()));
    };
    // An absent dependency may bring anything, unless it is there for the sake of a library of its own.
    const auto may_bring_it = [&](const Relation& one) {
      return may_hold_library(one, soname) && !one.name.starts_with("lib");
    };
    if (std::ranges::any_of(declared_, is_tied) || std::ranges::any_of(absent_, may_bring_it))
      return std::nullopt;

    const Strings unseen = names_where(absent_, [&](const Relation& one) {
      return may_hold_library(one, soname) ||
             !(library_in(one).empty() || is_part_of_c_library(library_in(one)));
    });
    Finding finding{.severity = Severity::Warning,
                    .cause = Cause::UndeclaredDependency,
                    .confidence = unseen.empty() ? Confidence::Proven : Confidence::Likely,
                    .message = fact::is_undeclared(typed, soname, record_.name),
                    .object = typed,
                    .missing = soname,
                    .root = soname};
    if (!is_stand_in(library)) finding.add(fact::is_found_in_package(package_.files->shown(library), holder));
    if (!unseen.empty()) finding.add(fact::absent_may_bring(unseen));
    const auto manager = static_cast<Number>(record_.manager);
    finding.add(wanted.empty() ? remedy::add_to_depends(soname, manager)
                               : remedy::declare_dependency(wanted, manager));
    return finding;
  }

  bool is_stand_in(const std::string& library) const {
    return package_.stand_in && is_stand_in_library(*package_.files, library);
  }

  const OpenPackage& package_;
  const Checker& checker_;
  const Installation& installation_;
  const SystemPackage& record_;
  std::vector<Relation> absent_;
  std::vector<Relation> declared_;
  std::set<std::string> brought_;
};

}  // namespace

void audit_dependencies(const OpenPackage& package, const Checker& checker, std::vector<Target>& targets) {
  const DependencyAudit audit(package, checker);
  for (Target& target : targets) audit.examine(target);
}

}  // namespace ldwhy
