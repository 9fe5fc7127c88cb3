#include "report/policy.hpp"

#include "knowledge/package_contents.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool names_file(std::string_view glob, std::string_view path) {
  return !path.empty() && (matches_glob(glob, path) || matches_glob(glob, base_name(path)) ||
                           matches_glob(glob, without_dots(path)));
}

bool names_package(std::string_view glob, const Owner& package) {
  return package && matches_glob(normalised_name(glob), normalised_name(package->name));
}

[[noreturn]] void refuse(const std::string& rule, bool takes_packages) {
  Strings names;
  for (const CauseInfo& known : all_causes()) names.emplace_back(known.name);
  throw UsageError(format("--ignore {}: no such cause{}; the causes are {}", rule,
                          takes_packages ? ", nor a package that was examined" : "", join(names, ", ")));
}

}  // namespace

Policy::Policy(const Strings& ignored, Severity fail_on, bool takes_packages, Baseline baseline)
    : fail_on_(fail_on), baseline_(std::move(baseline)) {
  for (const std::string& rule : ignored) {
    const size_t colon = rule.find(':');
    const std::string glob = colon == std::string::npos ? "*" : rule.substr(colon + 1);
    if (const CauseInfo* cause = find_cause(rule.substr(0, colon))) {
      exemptions_.push_back({cause->cause, glob});
    } else if (rule.starts_with("package:")) {
      exemptions_.push_back({std::nullopt, glob});
    } else if (takes_packages && colon == std::string::npos) {
      exemptions_.push_back({std::nullopt, bare_names_.emplace_back(rule)});
    } else {
      refuse(rule, false);
    }
  }
}

void Policy::apply(Report& report) const {
  for (const std::string& name : bare_names_) {
    const auto is_its = [&](const Target& target) {
      return names_package(name, target.package) ||
             std::ranges::any_of(target.findings, [&](const Finding& finding) {
               return names_package(name, finding.package);
             });
    };
    if (std::ranges::none_of(report.targets, is_its)) refuse(name, true);
  }
  for (Target& target : report.targets) {
    std::erase_if(target.findings, [&](const Finding& finding) {
      return std::ranges::any_of(exemptions_, [&](const Exemption& exemption) {
        if (exemption.cause && exemption.cause != finding.cause) return false;
        if (names_package(exemption.glob, target.package) || names_package(exemption.glob, finding.package))
          return true;
        return exemption.cause &&
               (names_file(exemption.glob, target.path) || names_file(exemption.glob, finding.object) ||
                names_file(exemption.glob, finding.missing));
      });
    });
    for (Finding& finding : target.findings) finding.is_in_baseline = baseline_.knows(target, finding);
  }
}

int Policy::exit_status(const Report& report) const {
  if (!report.problems.empty()) return 2;
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      if (finding.severity >= fail_on_ && !finding.is_in_baseline) return 1;
    }
  }
  return 0;
}

}  // namespace ldwhy
