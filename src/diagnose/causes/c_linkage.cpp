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
    for (const NearbyFile& file : scene.nearby->libraries()) {
      if (file.zone != Zone::Searched || is_interposer(*file.path) || !exports(*file.binary, path.leaf()))
        continue;
      if (!smallest || file.binary->bytes().size() < smallest->binary->bytes().size())
        smallest = {*file.path, file.binary, Standing::Nearby, file.zone};
    }
  }
  return smallest;
}

}  // namespace

Explanation c_linkage(const Scene& scene, const Wants& wants) {
  const Wants unversioned = those_where(wants, [](const Want& want) { return want.stated.name.empty(); });
  Sources neighbours = neighbours_of(scene);
  std::erase_if(neighbours, [](const Source& source) {
    return source.standing == Standing::Nearby && source.zone != Zone::Own;
  });
  if (auto installed = installed_c_library(scene, unversioned)) neighbours.push_back(std::move(*installed));
  const auto offers = best_offers(
      scene, neighbours, unversioned, [&](const Source& source, const Want&, const WantedName& name) {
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
