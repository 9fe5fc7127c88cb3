#include "diagnose/elf/faults.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

void note_requirements(const LoadInquiry& inquiry, Findings& findings) {
  const LoadedObject& target = *inquiry.process.target;
  std::map<std::string_view, std::string_view> highest;
  for (const auto& [version, library, is_weak] : target.binary->version_needs()) {
    const std::string_view series = version.starts_with("GLIBC_ABI_") ? version : version_series(version);
    if (!is_weak && !series.empty() && is_toolchain_runtime(library) &&
        is_older_version(highest.try_emplace(series, version).first->second, version))
      highest[series] = version;
  }
  if (highest.empty()) return;
  Finding& finding = findings.emplace_back(inquiry.finding(Cause::Requirement, target, {}));
  Facts needs;
  for (const auto& [series, version] : highest) {
    needs.push_back(fact::version(version, release_that_introduced(version)));
    Strings askers;
    target.binary->for_each_import([&, &asked = version](const Import& used) {
      if (used.version == asked) add_once(askers, qualified_name(used.name));
    });
    if (!askers.empty()) finding.add(fact::is_asked_for_by(version, askers));
  }
  finding.severity = Severity::Note;
  finding.message = fact::needs_at_least(target.path, needs);
}

}  // namespace

void audit(const LoadInquiry& inquiry, Findings& findings) {
  for (const auto check : {audit_unused_dependencies, audit_paths, audit_executable_stack, audit_alignment,
                           audit_interposition, note_requirements})
    check(inquiry, findings);
}

}  // namespace ldwhy
