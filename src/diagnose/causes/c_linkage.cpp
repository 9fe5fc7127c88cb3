#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/spellings.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

std::string_view exported_name(const Image& image, const std::string& name) {
  return unless_damaged([&] {
    const auto index = image.dynamic->find_export(HashedName(name));
    return index ? image.dynamic->symbols.name_at(*index) : std::string_view();
  });
}

std::string_view other_spelling(const Inquiry& inquiry, const LoadedObject& user, const Neighbour& neighbour,
                                std::string_view symbol) {
  const bool is_itself = neighbour.object == &user;
  if (is_mangled(symbol)) {
    if (!is_plain_function(symbol)) return {};
    const std::string_view plain = name_path(symbol).leaf();
    // Anyone may call a function of their own `log` or `read`.
    if (is_part_of_c_library(neighbour.path)) return {};
    const bool is_inside = is_itself && internal_definitions(image_of(user), {plain}).contains(plain);
    return is_inside || exports(image_of(neighbour), plain) ? plain : std::string_view();
  }
  for (const std::string_view offered :
       inquiry.inventory.exports_of(image_of(neighbour), is_itself && inquiry.depth == Depth::Full)
           .with_leaf(symbol)) {
    if (is_plain_function(offered)) return offered;
  }
  if (is_part_of_c_library(neighbour.path) || !neighbour.object) return {};
  return exported_name(image_of(neighbour), symbol.ends_with('_')
                                                ? std::string(symbol.substr(0, symbol.size() - 1))
                                                : std::string(symbol) + '_');
}

// A system library in which no name matched was dropped from the link, so it is not among the neighbours.
void add_installed_c_libraries(const Inquiry& inquiry, const OpenSymbols& symbols,
                               std::vector<Neighbour>& neighbours) {
  constexpr size_t kShortestDistinctiveName = 8;
  for (const OpenSymbol& symbol : symbols) {
    const std::string_view plain = name_path(symbol.name()).leaf();
    if (plain.size() < kShortestDistinctiveName || name_family(plain).empty() ||
        !is_plain_function(symbol.name()))
      continue;
    const Neighbour* smallest = nullptr;
    for (const NearbyLibrary& library : inquiry.surroundings().libraries()) {
      if (library.zone != Zone::Loader || is_interposer(*library.path) || !exports(image_of(library), plain))
        continue;
      if (smallest && image_of(*smallest).status.size <= image_of(library).status.size) continue;
      if (smallest) neighbours.pop_back();
      smallest = &neighbours.emplace_back(Neighbour{library.binary, *library.path});
    }
    if (smallest) return;
  }
}

}  // namespace

Explanation c_linkage(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols unversioned =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return !symbol.wanted.version; });
  std::vector<Neighbour> neighbours = neighbours_of(inquiry, open.user);
  add_installed_c_libraries(inquiry, unversioned, neighbours);
  const auto best =
      best_offers(neighbours, unversioned, [&](const Neighbour& neighbour, const OpenSymbol& symbol) {
        return other_spelling(inquiry, open.user, neighbour, symbol.name());
      });
  if (!best) return std::nullopt;

  const std::string user = name_of(open.user);
  const std::string library =
      best->from.object == &open.user ? "another of its own parts" : std::string(base_name(best->from.path));
  const auto& [symbol, offered] = best->offers[0];
  const std::string what = mention(best->symbols());
  Finding finding = inquiry.finding(Cause::CLinkage, open.user, "");
  finding.symbols = listed(best->symbols());
  finding.evidence.push_back(format("{} defines {}, and {} asks for {}.", inquiry.describe(best->from.path),
                                    offered, user, symbol.name()));
  add_near_misses(finding, best->offers, readable);
  explain_linkage(symbol.name(), offered, what, user, library, finding);
  if (!best->from.object) {
    finding.confidence = Confidence::Likely;
    finding.fixes.back().advice += format(", linked to {}", library);
  }
  return finding;
}

}  // namespace ldwhy
