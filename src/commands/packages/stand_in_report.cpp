#include <algorithm>
#include <utility>

#include "commands/packages/package_report.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/packages.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_exports.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// What the finding wants of a library of the stand-in, if another real release may well have it.
std::string beyond_stand_in(const OpenPackage& package, const Finding& finding) {
  if (!is_error(finding) || finding.cause == Cause::PlatformTag) return "";
  const auto is_private = [](const SymbolName& symbol) { return symbol.version == "GLIBC_PRIVATE"; };
  if (!finding.symbols.empty() && std::ranges::all_of(finding.symbols, is_private))
    return finding.symbols[0].name + "@GLIBC_PRIVATE";
  const auto is_stand_in = [&](const std::string& path) { return is_stand_in_library(*package.files, path); };
  if (finding.lacking != Lacking::Version || std::ranges::none_of(finding.providers, is_stand_in)) return "";
  const uint64_t declared = package.stand_in->glibc_minor;
  const uint64_t known = glibc_minor_in(tabulated_glibc());
  // Only a manylinux tag bounds the other runtimes too.
  const bool is_ruled_out =
      finding.missing.starts_with("GLIBC_")
          ? declared <= known
          : package.kind == OpenPackage::Kind::Wheel && declared != 0 && declared < known;
  return is_ruled_out ? "" : finding.missing;
}

// The stand-in is the tag's machine, so that it does not run the file says the same, less well.
void drop_repeats_of_tag(Findings& findings) {
  const auto belies_tag = [](const Finding& finding) { return finding.message.is(fact::belies_tag); };
  if (std::ranges::any_of(findings, belies_tag))
    std::erase_if(findings, [](const Finding& finding) { return finding.cause == Cause::WrongArchitecture; });
}

// A stand-in holds few libraries, so the one that was left off the link may be only in the tables.
void name_unlinked_library(const StandIn& stand_in, Finding& finding) {
  if (finding.cause != Cause::NeverDefined || finding.symbols.empty()) return;
  for (const SystemLibrary& library : system_libraries_of(stand_in.machine)) {
    const auto is_exported = [&](const SymbolName& symbol) {
      return has(library.exports, symbol.name, &SystemLibrary::Export::name);
    };
    if (is_toolchain_runtime(library.soname) || !std::ranges::all_of(finding.symbols, is_exported)) continue;
    const std::string name(link_name(library.soname));
    finding.cause = Cause::Underlinked;
    finding.confidence = Confidence::Likely;
    finding.message = fact::not_linked_to(finding.object, {"lib" + name}, false);
    finding.evidence = {
        fact::defines(library.soname, {finding.symbols[0].name, finding.symbols.size()}, true, false)};
    finding.remedies = {remedy::link_with(finding.object, "-l" + name)};
    return;
  }
}

}  // namespace

Fact stand_in_note(const OpenPackage& package, const TargetSystem& system,
                   const std::vector<Target>& targets) {
  const StandIn& stand_in = *package.stand_in;
  Strings used;
  for (const Target& target : targets) {
    const Binary* binary = system.open(system.files.from_user_path(target.path)).or_empty();
    if (!binary) continue;
    for (const std::string_view need : binary->needs()) {
      if (has(stand_in.libraries, need) && !is_part_of_c_library(need)) add_once(used, need);
    }
  }
  std::ranges::sort(used);
  used.insert(used.begin(), stand_in.libc == Libc::Musl ? "musl" : "glibc");
  return fact::judged_on_stand_in(stand_in.label, list_of(used, used.size()));
}

void allow_for_stand_in(const OpenPackage& package, Report& report) {
  Strings unknown;
  for (Target& target : std::exchange(report.targets, {})) {
    drop_repeats_of_tag(target.findings);
    for (Finding& finding : target.findings) name_unlinked_library(*package.stand_in, finding);
    const size_t doubts = std::erase_if(target.findings, [&](const Finding& finding) {
      const std::string need = beyond_stand_in(package, finding);
      if (!need.empty()) add_once(unknown, need);
      return !need.empty();
    });
    if (doubts == 0 || has_error(target.findings)) report.targets.push_back(std::move(target));
  }
  if (unknown.empty()) return;
  report.problems.push_back(
      format("{}: not examined in full: it needs {}, which the stand-in for {} does not know; name a real "
             "system with --root",
             package.archive, list_of(unknown), package.stand_in->label));
}

}  // namespace ldwhy
