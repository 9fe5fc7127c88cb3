#include "diagnose/near_names.hpp"

#include "diagnose/providers.hpp"
#include "knowledge/library_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

const ExportIndex& index_of(const Scene& scene, const Source& source) {
  return scene.inventory.exports_of(*source.binary, source.is_own && scene.depth == Depth::Full);
}

}  // namespace

Sources neighbours_of(const Scene& scene) {
  // Indexing a library reads all of its names, so a whole environment would take seconds.
  constexpr size_t kMostNearby = 24;
  Sources neighbours = scene.present;
  std::erase_if(neighbours, [](const Source& source) { return !source.binary; });
  if (scene.depth == Depth::Scan) return neighbours;
  for (const NearbyFile& file :
       scene.is_from_log ? scene.nearby->libraries()
                         : scene.nearby->nearest_libraries(2 * (scene.present.size() + kMostNearby))) {
    if (!scene.is_from_log &&
        (file.zone != Zone::Own || neighbours.size() == scene.present.size() + kMostNearby))
      break;
    const Source library{*file.path, file.binary, Standing::Nearby, file.zone};
    const auto is_namesake = [&](const Source& source) {
      return source.binary && source.name() == library.name();
    };
    if (!is_interposer(library.path) && std::ranges::none_of(scene.present, is_namesake))
      neighbours.push_back(library);
  }
  return neighbours;
}

void Offers::show(Finding& finding, std::string (*spell)(std::string_view)) const {
  std::vector<NearMiss> misses;
  for (size_t i = 0; i < wants.size(); ++i) {
    const std::string_view wanted = wants[i].name();
    // The difference may lie in what the short form of Microsoft's names leaves out.
    const auto shown =
        (is_microsoft_name(wanted) || is_microsoft_name(names[i])) && spell(wanted) == spell(names[i])
            ? demangle
            : spell;
    misses.push_back({shown(wanted), shown(names[i])});
  }
  finding.add(misses);
}

std::optional<Offers> best_offers(const Scene& scene, const Sources& neighbours, const Wants& wants,
                                  const OfferFinder& find) {
  std::vector<WantedName> wanted;
  for (const Want& want : wants) wanted.emplace_back(want.name());
  std::optional<NameSet> provided;
  std::optional<Offers> best;
  for (const Source& neighbour : neighbours) {
    Offers offers{neighbour, {}, {}};
    for (size_t i = 0; i < wants.size(); ++i) {
      const std::string_view offered = find(neighbour, wants[i], wanted[i]);
      if (offered.empty()) continue;
      // Among files that the user is not tied to, the very name beats a near one.
      if (neighbour.standing == Standing::Nearby && !provided)
        provided = names_of(wants_of(find_providers(scene, wants)));
      if (neighbour.standing == Standing::Nearby && provided->contains(wants[i].name())) continue;
      offers.wants.push_back(wants[i]);
      offers.names.push_back(offered);
    }
    if (offers.wants.size() > (best ? best->wants.size() : 0)) best = std::move(offers);
    if (best && best->wants.size() == wants.size()) break;
  }
  return best;
}

std::string_view nearest_name(const Scene& scene, const Source& source, const WantedName& name,
                              Difference most, Difference least) {
  std::vector<std::string_view> namesakes = index_of(scene, source).near(name, most <= Difference::Namespace);
  // Anyone may call a function of their own `log` or `read`.
  if (most <= Difference::Linkage && least >= Difference::Underscore && !is_part_of_c_library(source.path)) {
    const std::string leaf(name.leaf());
    for (const std::string& plain : {leaf, leaf + '_', leaf.substr(0, leaf.size() - 1)}) {
      if (const auto found = source.binary->find_export(HashedName(plain))) namesakes.push_back(found->name);
    }
  }
  return name.nearest(namesakes, most, least);
}

Ownership find_owner(const Scene& scene, std::string_view symbol) {
  const NamePath path = name_path(symbol);
  std::vector<std::string_view> scope(path.parts.begin(),
                                      path.parts.begin() + static_cast<ptrdiff_t>(path.scope_depth()));
  const bool is_prefix = scope.empty();
  if (is_prefix && !name_family(symbol).empty()) scope = {name_family(symbol)};
  for (; !scope.empty(); scope.pop_back()) {
    Ownership best;
    for (const Source& source : scene.present) {
      if (!source.binary || source.standing < Standing::Visible) continue;
      // The runtimes have a few names under hundreds of prefixes, and own only those that are reserved.
      const bool is_reserved = symbol.starts_with("__") || scope[0] == "pthread" || scope[0] == "posix";
      const bool is_general = is_part_of_c_library(source.path) ||
                              link_name(source.path).starts_with("gcc") ||
                              (link_name(source.path) == "stdc++" && !is_mangled(symbol));
      const size_t count =
          is_prefix && is_general && !is_reserved ? 0 : index_of(scene, source).count_within(scope);
      if (count > best.count || (count > 0 && count == best.count && best.owner->is_own))
        best = {&source, join({scope.begin(), scope.end()}, "::"), count};
    }
    if (best.owner) return best;
  }
  return {};
}

}  // namespace ldwhy
