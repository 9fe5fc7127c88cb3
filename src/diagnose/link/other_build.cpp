#include "diagnose/link/other_build.hpp"

#include "findings/facts/other_builds.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {

bool is_other_build(const LinkInquiry& inquiry, const NearbyFile& file) {
  const LinkTrace& trace = inquiry.trace;
  // An archive of the project's own may well be what the shared library is made from.
  if (!trace.line().is_shared() || !inquiry.settings.embedded.empty() || !file.binary ||
      (!file.binary->is_dynamic() && file.zone == Zone::Own) ||
      link_name(*file.path) != link_name(trace.line().output))
    return false;
  // A binding may bear the name of the library that it wraps, but not that library's functions.
  return std::ranges::any_of(trace.units, [&](const Unit& unit) {
    return unit.object && unit.input->named.origin &&
           std::ranges::any_of(unit.object->symbols, [&](const LinkSymbol& symbol) {
             return symbol.is_defined() && !symbol.weak && exports(*file.binary, symbol.name);
           });
  });
}

NearbyFile find_other_build(const LinkInquiry& inquiry) {
  const std::string output = inquiry.output_path();
  for (const NearbyFile& file : inquiry.surroundings().starting_with(format("lib{}.so", link_name(output)))) {
    if (file.binary != inquiry.inventory.open(output) && is_other_build(inquiry, file)) return file;
  }
  return {};
}

void blame_lost_source(const LinkInquiry& inquiry, const NearbyFile& other, Finding& finding) {
  const auto nowhere =
      std::ranges::find_if(finding.evidence, [](const Fact& fact) { return fact.is(fact::nothing_defines); });
  if (nowhere == finding.evidence.end()) return;
  const Symbols symbols(finding.symbols[0].name, finding.symbols.size());
  *nowhere = fact::other_build_defines(inquiry.describe(*other.path), symbols);
  if (finding.cause == Cause::NeverDefined) return;
  finding.evidence.erase(nowhere + 1, finding.evidence.end());
  finding.cause = Cause::NeverDefined;
  finding.confidence = Confidence::Likely;
  finding.message = fact::never_defines(inquiry.output_path(), symbols);
  finding.remedies = {remedy::add_source_file(inquiry.output_path())};
}

}  // namespace ldwhy::linking
