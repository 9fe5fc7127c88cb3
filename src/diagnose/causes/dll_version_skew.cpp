#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/near_names.hpp"
#include "findings/facts/decoration.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "findings/facts/windows.hpp"
#include "loader/windows/windows_system.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {

namespace {

// The function is the same, and was compiled otherwise.
void name_other_spelling(const Scene& scene, const Offers& offers, Finding& finding) {
  const File user = scene.user.path;
  const File library = offers.from.path;
  if (offers.difference() == Difference::Compiler) {
    const bool is_microsofts = is_microsoft_name(offers.wants[0].name());
    finding.cause = Cause::CxxAbi;
    finding.message = fact::compilers_differ(user, library, is_microsofts);
    finding.remedies = {remedy::use_one_compiler(user, library, is_microsofts)};
  } else if (offers.difference() == Difference::Convention) {
    finding.message = fact::conventions_differ(user, library);
    finding.add(remedy::match_convention(user, library));
  }
}

}  // namespace

Explanation version_skew_of_dll(const Scene& scene, const Wants& wants) {
  const Source& library = *std::ranges::find(scene.present, wants[0].fault->other, &Source::object);
  const File described = scene.describe(library.path);
  Finding finding = version_skew(scene, library, wants);
  const auto offers =
      best_offers(scene, {library}, wants, [&](const Source& source, const Want&, const WantedName& name) {
        const std::string_view nearest =
            nearest_name(scene, source, name, Difference::Project, Difference::Signature);
        return nearest.empty()
                   ? nearest_name(scene, source, name, Difference::Underscore, Difference::Compiler)
                   : nearest;
      });
  if (!offers || offers->wants.size() < wants.size())
    finding.add(fact::lacks_exports(described, mention(wants)));
  if (offers) {
    finding.add(fact::declares_differently(described, mention(offers->wants)));
    offers->show(finding, readable);
    name_other_spelling(scene, *offers, finding);
  }
  if (const std::string version = library.binary->file_version(); !version.empty())
    finding.add(fact::has_file_version(described, version));
  const std::string_view name = base_name(library.path);
  const DllSource source = source_of_dll(name, scene.machine);
  if (library.object->first_request && library.object->first_request->taken.rule == Rule::SystemFolder &&
      source.kind != DllSource::Kind::Unknown) {
    finding.remedies.insert(
        finding.remedies.begin(),
        remedy::update_product(source.product, source.address).run(winget_command(source)));
  } else if (finding.cause == Cause::RuntimeTooOld) {
    finding.remedies.insert(finding.remedies.begin(), remedy::update_copy(described, ""));
  } else if (is_windows_library(name) && is_windows_machine(scene.inventory.system) &&
             is_within(library.path, windows_of(scene.inventory.system).folder())) {
    finding.cause = Cause::RuntimeTooOld;
    finding.message = fact::built_against_other(scene.describe(scene.user.path), described, true);
    finding.remedies = {remedy::use_newer_windows(), remedy::rebuild_against(scene.user.path, described)};
  }
  return finding;
}

}  // namespace ldwhy
