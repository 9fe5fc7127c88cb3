#include "diagnose/near_names.hpp"

#include <numeric>

#include "diagnose/providers.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "symbols/demangle.hpp"
#include "symbols/microsoft_names.hpp"

namespace ldwhy {
namespace {

const ExportIndex& index_of(const Scene& scene, const Source& source) {
  return scene.inventory.exports_of(*source.binary, source.is_own && scene.depth == Depth::Full);
}

// What a name has in common with any that is near it.
std::string_view core_of(std::string_view symbol) {
  const NamePath path = name_path(symbol);
  const std::string_view leaf = path.parts.empty() ? without_call_decoration(symbol) : path.leaf();
  return leaf.substr(0, leaf.find_last_not_of('_') + 1);
}

// Says which wants to put to a file. A link may have thousands of both, and an object has only a few names.
class Questions {
 public:
  explicit Questions(const Wants& wants) : all_(wants.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    for (size_t i = 0; i < wants.size() && wants.size() > kFewWants; ++i)
      by_core_.emplace(core_of(wants[i].name()), i);
  }

  std::vector<size_t> to(const Binary& binary) const {
    if (by_core_.empty() || binary.kind() != Binary::Kind::Object) return all_;
    std::vector<size_t> positions;
    const auto add = [&](const Definition& symbol) {
      for (auto [entry, end] = by_core_.equal_range(core_of(symbol.name)); entry != end; ++entry)
        positions.push_back(entry->second);
    };
    binary.for_each_export(add);
    binary.for_each_hidden_definition(add);
    sort_without_repeats(positions);
    return positions;
  }

 private:
  static constexpr size_t kFewWants = 32;

  std::vector<size_t> all_;
  std::unordered_multimap<std::string_view, size_t> by_core_;
};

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
  const Questions questions(wants);
  std::optional<NameSet> provided;
  std::optional<Offers> best;
  for (const Source& neighbour : neighbours) {
    Offers offers{neighbour, {}, {}};
    for (const size_t i : questions.to(*neighbour.binary)) {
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
  std::vector<std::string_view> namesakes =
      index_of(scene, source).close_to(name, most <= Difference::Namespace);
  // Anyone may call a function of their own `log` or `read`.
  if (most <= Difference::Linkage && least >= Difference::Underscore && !is_part_of_c_library(source.path)) {
    const std::string leaf(name.leaf());
    for (const std::string& plain : {leaf, leaf + '_', leaf.substr(0, leaf.size() - 1)}) {
      if (const auto found = source.binary->find_export(HashedName(plain))) namesakes.push_back(found->name);
    }
  }
  return name.nearest(namesakes, most, least);
}

ScopeOwners::ScopeOwners(const Scene& scene) : scene_(scene) {
  for (const Source& source : scene.present) {
    if (!source.binary || source.standing < Standing::Visible) continue;
    if (source.binary->kind() != Binary::Kind::Object) {
      libraries_.push_back(&source);
      continue;
    }
    for (const size_t scope : index_of(scene, source).scopes()) objects_.emplace(scope, &source);
  }
}

Ownership ScopeOwners::within(std::span<const std::string_view> scope, bool admits_runtimes,
                              bool admits_cxx_runtime) const {
  std::vector<const Source*> sources = libraries_;
  for (auto [entry, end] = objects_.equal_range(ExportIndex::key_of(scope)); entry != end; ++entry)
    sources.push_back(entry->second);
  std::ranges::sort(sources);
  Ownership best;
  for (const Source* source : sources) {
    const bool is_general = is_part_of_c_library(source->path) ||
                            link_name(source->path).starts_with("gcc") ||
                            (link_name(source->path) == "stdc++" && !admits_cxx_runtime);
    const size_t count = is_general && !admits_runtimes ? 0 : index_of(scene_, *source).count_within(scope);
    if (count > best.count || (count > 0 && count == best.count && best.owner->is_own))
      best = {source, join({scope.begin(), scope.end()}, "::"), count};
  }
  return best;
}

Ownership ScopeOwners::of(std::string_view symbol) const {
  const NamePath path = name_path(symbol);
  std::vector<std::string_view> scope(path.parts.begin(),
                                      path.parts.begin() + static_cast<ptrdiff_t>(path.scope_depth()));
  const bool is_prefix = scope.empty();
  if (is_prefix && !name_family(symbol).empty()) scope = {name_family(symbol)};
  for (; !scope.empty(); scope.pop_back()) {
    // The runtimes have a few names under hundreds of prefixes, and own only those that are reserved.
    const bool admits_runtimes =
        !is_prefix || symbol.starts_with("__") || scope[0] == "pthread" || scope[0] == "posix";
    const std::string key =
        format("{:d}{:d}{}", admits_runtimes, is_mangled(symbol), join({scope.begin(), scope.end()}, "::"));
    const Ownership& best =
        known_.get(key, [&] { return within(scope, admits_runtimes, is_mangled(symbol)); });
    if (best.owner) return best;
  }
  return {};
}

}  // namespace ldwhy
