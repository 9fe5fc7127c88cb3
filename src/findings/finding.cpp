#include "findings/finding.hpp"

#include <set>

#include "support/text.hpp"

namespace ldwhy {

std::string_view name_of(Severity severity) {
  if (severity == Severity::Error) return "error";
  return severity == Severity::Warning ? "warning" : "note";
}

std::string_view name_of(Confidence confidence) {
  return confidence == Confidence::Proven ? "proven" : "likely";
}

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::Loads) return "loads";
  if (verdict == Verdict::NotExamined) return "not-examined";
  return verdict == Verdict::FailsOnCall ? "fails-on-call" : "fails";
}

bool has_error(const Findings& findings) { return has(findings, Severity::Error, &Finding::severity); }

void Finding::add(Fact fact) {
  if (fact) add_once(evidence, std::move(fact));
}

void Finding::add(Remedy remedy) { add_once(remedies, std::move(remedy)); }

void Finding::add(const std::vector<NearMiss>& misses) {
  if (misses.empty()) return;
  std::set<NearMiss> known(near_misses.begin(), near_misses.end());
  std::ranges::copy_if(misses, std::back_inserter(near_misses),
                       [&](const NearMiss& miss) { return known.insert(miss).second; });
}

Finding assumption_note(Fact assumption) {
  return {.severity = Severity::Note, .cause = Cause::Assumption, .message = std::move(assumption)};
}

}  // namespace ldwhy
