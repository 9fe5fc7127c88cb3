#include "findings/finding.hpp"

#include <algorithm>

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
  return verdict == Verdict::FailsOnCall ? "fails-on-call" : "fails";
}

bool has_error(const std::vector<Finding>& findings) {
  return std::ranges::find(findings, Severity::Error, &Finding::severity) != findings.end();
}

std::string one_line(const Fix& fix) {
  return fix.command.empty() ? fix.advice : fix.advice + ": " + fix.command;
}

}  // namespace ldwhy
