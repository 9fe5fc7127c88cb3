#include <set>

#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "knowledge/frameworks.hpp"
#include "python/versions.hpp"

// What installing a package would do to the others.
namespace ldwhy {
namespace {

void add_replaced_hosts(const InstalledPackages& installed, const Package& newcomer, const FileTree& files,
                        Report& report) {
  for (const Requirement& requirement : installed.requirements_of(newcomer)) {
    const Package* host = installed.find(requirement.name);
    if (!host || satisfies(host->version, requirement.specifier)) continue;
    for (const Package* other : installed.all()) {
      const std::string pin = other == &newcomer ? "" : installed.asked_of(*other, *host);
      const std::string_view wanted = pinned_version(requirement.specifier);
      if (wanted.empty()
              ? pinned_version(pin).empty() || satisfies(pinned_version(pin), requirement.specifier)
              : satisfies(wanted, pin))
        continue;
      const Finding finding{
          .severity = Severity::Warning,
          .cause = Cause::VersionSkew,
          .message = fact::would_replace(newcomer, requirement_text(host->name, requirement.specifier), *host,
                                         *other, requirement_text(host->name, pin)),
          .object = files.shown(other->manifest),
          .package = *other};
      report.targets.push_back({.path = finding.object, .findings = {finding}});
    }
  }
}

}  // namespace

Report harm_of_installing(const Checker& before, const Checker& after, const Package& newcomer) {
  const auto judge = [&](const Checker& checker) {
    return check_environment(checker, *checker.knowledge().named_python, {}, {.newcomer = newcomer});
  };
  std::set<std::tuple<std::string, Cause, Severity>> known;
  for (const Target& target : judge(before).targets) {
    for (const Finding& finding : target.findings)
      known.emplace(target.path, finding.cause, finding.severity);
  }
  const InstalledPackages installed(after.inventory(), *after.knowledge().named_python);
  const Package* own = installed.same_as(newcomer);
  const Package* numpy = installed.find(kNumpyOne.host);
  const bool replaces_numpy = own && numpy && !satisfies(numpy->version, installed.asked_of(*own, *numpy));
  Report report{judge(after).targets, {}};
  for (Target& target : report.targets) {
    std::erase_if(target.findings, [&](const Finding& finding) {
      // Its loads have been judged already, and the installer meets its pins. Neither shows this.
      if (target.package == newcomer &&
          has(finding.evidence, true, [](const Fact& one) { return one.is(fact::looks_for_old_core); }))
        return replaces_numpy;
      return finding.severity == Severity::Note || target.package == newcomer ||
             (!target.package && finding.package == newcomer) ||
             known.contains({target.path, finding.cause, finding.severity});
    });
    for (Finding& finding : target.findings) finding.message = fact::would_break(newcomer, finding.message);
    target.package.reset();
  }
  std::erase_if(report.targets, [](const Target& target) { return target.findings.empty(); });
  if (own) add_replaced_hosts(installed, *own, after.system().files, report);
  return report;
}

}  // namespace ldwhy
