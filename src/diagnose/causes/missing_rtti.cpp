#include "diagnose/causes/causes.hpp"
#include "diagnose/near_names.hpp"
#include "findings/facts/symbols.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

bool is_typeinfo(const Want& want) {
  return want.name().starts_with("_ZTI") || want.name().starts_with("typeinfo for ");
}

std::string vtable_of(const Want& typeinfo) { return format("_ZTV{}", typeinfo.name().substr(4)); }

}  // namespace

// A class's vtable is emitted with its typeinfo, unless RTTI is off or the typeinfo is only hidden.
Explanation missing_rtti(const Scene& scene, const Wants& wants) {
  const Wants typeinfos = those_where(wants, is_typeinfo);
  if (typeinfos.empty()) return std::nullopt;
  Strings vtables;
  for (const Want& want : typeinfos) vtables.push_back(vtable_of(want));
  NameSet names = names_of(typeinfos);
  names.insert(vtables.begin(), vtables.end());
  const Memo<std::unordered_map<std::string_view, Definition>, const Binary*> hidden;
  const auto offers = best_offers(
      scene, neighbours_of(scene), typeinfos,
      [&](const Source& source, const Want& want, const WantedName& name) {
        const std::string vtable = vtable_of(want);
        const bool exports_vtable =
            exports(*source.binary, vtable) ||
            !nearest_name(scene, source, name, Difference::Vtable, Difference::Vtable).empty();
        if (exports(*source.binary, want.name()) || (!exports_vtable && source.standing != Standing::Direct))
          return std::string_view();
        const auto& inside =
            hidden.get(source.binary, [&] { return internal_definitions(*source.binary, names); });
        return (exports_vtable || inside.contains(vtable)) && !inside.contains(want.name()) ? want.name()
                                                                                            : "";
      });
  if (!offers) return std::nullopt;
  const Source& library = offers->from;
  Finding finding = scene.finding(Cause::MissingRtti,
                                  fact::lacks_rtti(scene.user.path, mention(offers->wants), library.path),
                                  offers->wants, library);
  finding.root = scene.root(library.path);
  finding.add(fact::has_only_vtable(scene.describe(library.path)));
  finding.remedies = {remedy::compile_without_rtti(scene.user.path, true),
                      remedy::rebuild_with_rtti(library.path)};
  return finding;
}

Explanation missing_rtti_by_name(const Scene& scene, const Wants& wants) {
  if (!scene.is_from_log || !is_typeinfo(wants[0])) return std::nullopt;
  Finding finding =
      scene.finding(Cause::MissingRtti, fact::lacks_rtti(scene.user.path, mention(wants), ""), wants);
  finding.remedies = {remedy::compile_without_rtti(scene.user.path, false), remedy::define_key_function()};
  return finding;
}

}  // namespace ldwhy
