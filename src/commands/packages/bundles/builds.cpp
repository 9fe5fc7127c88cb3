#include "commands/packages/bundles/builds.hpp"

#include "findings/facts/bundles.hpp"
#include "formats/signatures.hpp"
#include "knowledge/build_folders.hpp"
#include "support/paths.hpp"

namespace ldwhy {

Strings members_to_judge(const OpenPackage& package, const Checker& checker, Facts& notes) {
  if (package.kind != OpenPackage::Kind::Zip && package.kind != OpenPackage::Kind::AppImage)
    return package.members;
  const WantedBuild wanted(checker);
  Strings kept;
  Strings others;
  bool has_own_build = false;
  for (const std::string& path : package.members) {
    const Binary* binary = checker.system().open_if(path, starts_like_machine_code).or_empty();
    const std::string name = relative_path(package.folder, path);
    const BuildTarget built_for = binary ? build_target_of(*binary, name) : BuildTarget();
    const bool suits = binary && wanted.may_take(*binary, built_for);
    has_own_build |= suits;
    if (binary && !suits && !built_for.machine.starts_with("cuda") && names_platform(name)) {
      add_once(others, built_for.name());
    } else {
      kept.push_back(path);
    }
  }
  if (!has_own_build) return package.members;
  if (!others.empty()) notes.push_back(fact::other_builds_passed_over(package.archive, others));
  return kept;
}

void excuse_outside_libraries(Target& target) {
  if (std::ranges::any_of(target.findings, [](const Finding& finding) {
        return is_error(finding) && finding.cause != Cause::NotInstalled;
      }))
    return;
  for (Finding& finding : target.findings) {
    if (!is_error(finding)) continue;
    finding.severity = Severity::Warning;
    finding.is_optional = true;
    finding.add(fact::is_bundled_for_request(target.path));
  }
}

}  // namespace ldwhy
