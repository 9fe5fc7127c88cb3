#include "diagnose/causes/causes.hpp"
#include "diagnose/near_names.hpp"
#include "findings/facts/symbols.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {

Explanation cxx_abi(const Scene& scene, const Wants& wants) {
  const Wants of_cxx = those_where(wants, [](const Want& want) { return is_cxx(want.name()); });
  if (of_cxx.empty()) return std::nullopt;
  const auto offers = best_offers(
      scene, neighbours_of(scene), of_cxx, [&](const Source& source, const Want&, const WantedName& name) {
        return nearest_name(scene, source, name, Difference::LanguageStandard, Difference::StringLayout);
      });
  if (!offers) return std::nullopt;
  const File user = scene.author_of(offers->wants);
  const Fact library = fact::other_side(offers->from.path, offers->from.path == user.path);
  const StringAbi theirs = string_abi_of(offers->names[0]);
  Finding finding = scene.finding(Cause::CxxAbi, {}, offers->wants, offers->from);
  finding.add(fact::defines_under_other_name(scene.describe(offers->from.path), mention(offers->wants)));
  offers->show(finding, readable_with_abi);
  if (offers->difference() == Difference::StringLayout) {
    const bool is_new = theirs == StringAbi::New;
    finding.message = fact::string_abis_differ(user, library);
    finding.add(fact::string_abis(user, library, is_new));
    finding.remedies = {remedy::rebuild_for_string_abi(user, is_new, true),
                        remedy::use_string_abi(library, !is_new)};
  } else if (offers->difference() == Difference::StandardLibrary) {
    finding.message = fact::standard_libraries_differ(user, library, theirs == StringAbi::Libcxx);
    finding.add(
        remedy::rebuild_with(user, theirs == StringAbi::Libcxx ? "-stdlib=libc++" : "-stdlib=libstdc++"));
  } else {
    finding.message = fact::standards_differ(user, library);
    finding.add(remedy::rebuild_for_standard(user, library));
  }
  return finding;
}

// With the old ABI, or a tag that stands out, a mismatch of ABIs is the commoner fault.
Explanation cxx_abi_by_name(const Scene& scene, const Wants& wants) {
  const std::string_view name = wants[0].name();
  const bool is_old = string_abi_of(name) == StringAbi::Old;
  if (!scene.is_from_log || !(is_old || contains(demangle(name), "[abi:cxx11]"))) return std::nullopt;
  Finding finding = scene.finding(
      Cause::CxxAbi, fact::string_abis_differ(scene.user.path, fact::holder_of(name_family(name))), wants);
  finding.remedies = {remedy::rebuild_for_string_abi(scene.user.path, is_old, false),
                      remedy::install_matching_build(scene.user.path, fact::holder_of(name_family(name)))};
  return finding;
}

}  // namespace ldwhy
