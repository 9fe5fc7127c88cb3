#include "diagnose/near_misses.hpp"

#include "knowledge/library_names.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// Indexing a library reads all of its names, so a whole environment would take seconds.
constexpr size_t kMostUnloadedNeighbours = 24;

}  // namespace

std::vector<Neighbour> neighbours_of(const Inquiry& inquiry, const LoadedObject& user) {
  std::vector<const LoadedObject*> objects = inquiry.visible_to(user);
  objects.push_back(&user);
  for (const LoadedObject* object : inquiry.process.load_order) {
    if (!object->path.empty()) add_once(objects, object);
  }
  std::vector<Neighbour> neighbours;
  for (const LoadedObject* object : objects) neighbours.push_back({object->binary, object->path, object});
  if (inquiry.depth == Depth::Scan) return neighbours;
  for (const NearbyLibrary& library : inquiry.surroundings().libraries()) {
    if (library.zone != Zone::Own || neighbours.size() == objects.size() + kMostUnloadedNeighbours) break;
    const std::string_view soname = image_of(library).dynamic->soname;
    const bool is_spare_copy = inquiry.process.find_by_name(soname) != nullptr;
    if (!is_spare_copy && !inquiry.process.find_by_binary(image_of(library)))
      neighbours.push_back({library.binary, *library.path});
  }
  return neighbours;
}

OpenSymbols BestOffers::symbols() const {
  OpenSymbols symbols;
  for (const Offer& offer : offers) symbols.push_back(offer.symbol);
  return symbols;
}

std::optional<BestOffers> best_offers(const std::vector<Neighbour>& neighbours, const OpenSymbols& symbols,
                                      const OfferFinder& find) {
  std::optional<BestOffers> best;
  for (const Neighbour& neighbour : neighbours) {
    std::vector<Offer> offers;
    for (const OpenSymbol& symbol : symbols) {
      if (const std::string_view offered = find(neighbour, symbol); !offered.empty())
        offers.push_back({symbol, offered});
    }
    if (offers.size() > (best ? best->offers.size() : 0)) best = {neighbour, std::move(offers)};
    if (best && best->offers.size() == symbols.size()) break;
  }
  return best;
}

void add_near_misses(Finding& finding, const std::vector<Offer>& offers,
                     std::string (*spell)(std::string_view)) {
  for (const Offer& offer : offers)
    add_once(finding.near_misses, NearMiss{spell(offer.symbol.name()), spell(offer.offered)});
}

Ownership find_owner(const Inquiry& inquiry, const LoadedObject& user,
                     const std::vector<const LoadedObject*>& visible, std::string_view symbol) {
  const NamePath path = name_path(symbol);
  std::vector<std::string_view> scope(path.parts.begin(),
                                      path.parts.begin() + static_cast<ptrdiff_t>(path.scope_depth()));
  const bool is_prefix = scope.empty();
  // Each edition of C gets a prefix of its own in glibc.
  if (symbol.starts_with("__isoc")) {
    const auto libc =
        std::ranges::find(visible, "c", [](const LoadedObject* object) { return link_name(object->path); });
    const std::array older{name_family("__isoc99_scanf")};
    if (libc != visible.end())
      return {*libc, "__isoc", inquiry.inventory.exports_of(*(*libc)->binary).count_within(older)};
  }
  if (is_prefix && !name_family(symbol).empty()) scope = {name_family(symbol)};
  for (; !scope.empty(); scope.pop_back()) {
    Ownership best{
        &user, "",
        inquiry.inventory.exports_of(image_of(user), inquiry.depth == Depth::Full).count_within(scope)};
    for (const LoadedObject* object : visible) {
      // The runtimes have a few names under hundreds of prefixes, and own only those that are reserved.
      const bool is_reserved = symbol.starts_with("__") || scope[0] == "pthread" || scope[0] == "posix";
      const bool is_general = is_part_of_c_library(object->path) || link_name(object->path) == "gcc_s" ||
                              (link_name(object->path) == "stdc++" && !is_mangled(symbol));
      if (is_prefix && is_general && !is_reserved) continue;
      const size_t count = inquiry.inventory.exports_of(image_of(*object)).count_within(scope);
      if (count > 0 && count + (best.owner == &user) > best.count) best = {object, "", count};
    }
    if (best.count == 0) continue;
    best.scope = join({scope.begin(), scope.end()}, "::");
    return best;
  }
  return {};
}

}  // namespace ldwhy
