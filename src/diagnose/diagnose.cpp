#include "diagnose/diagnose.hpp"

#include "diagnose/wording.hpp"

namespace ldwhy {

std::vector<Finding> diagnose(const Process& process, const Scenario&, const Inventory&,
                              const DiagnosisSettings&) {
  std::vector<Finding> findings;
  for (const Fault& fault : process.faults) {
    if (fault.effect == Effect::Silent) continue;
    findings.push_back({.severity = fault.effect == Effect::Warning ? Severity::Warning : Severity::Error,
                        .message = name_of(*fault.object) + " does not load",
                        .object = path_of(process, *fault.object),
                        .loader_error = loader_error(process, fault)});
  }
  return findings;
}

}  // namespace ldwhy
