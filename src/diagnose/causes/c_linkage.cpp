#include <map>

#include "diagnose/causes/causes.hpp"
#include "diagnose/near_names.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// An installed library in which no name matched was dropped from the link, so it is no neighbour.
std::optional<Source> installed_c_library(const Scene& scene, const Wants& wants) {
  constexpr size_t kShortestDistinctiveName = 8;
  std::optional<Source> smallest;
  for (auto want = wants.begin(); want != wants.end() && !smallest; ++want) {
    const NamePath path = name_path(want->name());
    if (path.parts.size() != 1 || path.leaf().size() < kShortestDistinctiveName ||
        name_family(path.leaf()).empty())
      continue;
    for (const NearbyFile& file : scene.nearby->defining(std::array{HashedName(path.leaf())})) {
      if (file.zone != Zone::Searched || is_interposer(*file.path)) continue;
      if (!smallest || file.binary->bytes().size() < smallest->binary->bytes().size())
        smallest = {*file.path, file.binary, Standing::Nearby, file.zone};
    }
  }
  return smallest;
}

// For each of the user's own files, those that it defines for itself of the names that are wanted as C++.
std::map<const Binary*, NameSet> hidden_c_names(const Sources& sources, const Wants& wants) {
  NameSet leaves;
  for (const Want& want : wants) {
    if (const NamePath path = name_path(want.name()); path.parts.size() == 1) leaves.insert(path.leaf());
  }
  std::map<const Binary*, NameSet> hidden;
  for (const Source& source : sources) {
    if (!source.is_own || leaves.empty() || is_part_of_c_library(source.path)) continue;
    for (const auto& [name, definition] : internal_definitions(*source.binary, leaves))
      hidden[source.binary].insert(name);
  }
  return hidden;
}

}  // namespace

Explanation c_linkage(const Scene& scene, const Wants& wants) {
  // It takes an index of every export around, and never decides whether a part is optional.
  if (scene.is_brief) return std::nullopt;
  const Wants unversioned = those_where(wants, [](const Want& want) { return want.stated.name.empty(); });
  Sources neighbours = neighbours_of(scene);
  std::erase_if(neighbours, [](const Source& source) {
    return source.standing == Standing::Nearby && source.zone != Zone::Own;
  });
  if (auto installed = installed_c_library(scene, unversioned)) neighbours.push_back(std::move(*installed));
  const std::map<const Binary*, NameSet> hidden = hidden_c_names(neighbours, unversioned);
  const auto offers = best_offers(
      scene, neighbours, unversioned, [&](const Source& source, const Want&, const WantedName& name) {
        const auto own = hidden.find(source.binary);
        if (own != hidden.end() && own->second.contains(name.leaf()) &&
            name.difference(name.leaf()) == Difference::Linkage)
          return name.leaf();
        const bool is_tied = source.standing != Standing::Nearby || scene.is_from_log;
        return nearest_name(scene, source, name, is_tied ? Difference::Underscore : Difference::Linkage,
                            Difference::Linkage);
      });
  if (!offers) return std::nullopt;

  const File user = scene.author_of(offers->wants);
  const Source& from = offers->from;
  const Fact library = fact::other_side(from.path, from.path == user.path);
  const std::string_view wanted = offers->wants[0].name();
  const bool is_fortran = offers->difference() == Difference::Underscore;
  Finding finding =
      scene.finding(Cause::CLinkage,
                    is_fortran ? fact::underscores_differ(user, library)
                               : fact::linkages_differ(user, mention(offers->wants), library, is_cxx(wanted)),
                    offers->wants, from);
  finding.add(fact::defines_instead(scene.describe(from.path), offers->names[0], user, wanted));
  offers->show(finding, readable);
  const File unlinked = from.standing == Standing::Nearby ? from.path : "";
  finding.add(is_fortran       ? remedy::call_as(offers->names[0], user)
              : is_cxx(wanted) ? remedy::declare_as_c(user, unlinked)
                               : remedy::define_as_c(library, unlinked));
  return finding;
}

}  // namespace ldwhy
