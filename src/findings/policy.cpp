#include "findings/policy.hpp"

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

}  // namespace

Policy::Policy(const Strings& ignored, Severity fail_on) : fail_on_(fail_on) {
  for (const std::string& rule : ignored) {
    const size_t colon = rule.find(':');
    const CauseInfo* cause = find_cause(rule.substr(0, colon));
    if (!cause) {
      Strings names;
      for (const CauseInfo& known : all_causes()) names.emplace_back(known.name);
      throw UsageError(format("--ignore {}: no such cause; the causes are {}", rule, join(names, ", ")));
    }
    exemptions_.push_back({cause->cause, colon == std::string::npos ? "*" : rule.substr(colon + 1)});
  }
}

void Policy::apply(Report& report) const {
  for (Target& target : report.targets) {
    std::erase_if(target.findings, [&](const Finding& finding) {
      return std::ranges::any_of(exemptions_, [&](const Exemption& exemption) {
        return exemption.cause == finding.cause &&
               (names_file(exemption.glob, target.path) || names_file(exemption.glob, finding.object) ||
                names_file(exemption.glob, finding.missing));
      });
    });
  }
}

int Policy::exit_status(const Report& report) const {
  if (!report.problems.empty()) return 2;
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      if (finding.severity >= fail_on_) return 1;
    }
  }
  return 0;
}

}  // namespace ldwhy
