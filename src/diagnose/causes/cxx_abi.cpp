#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/spellings.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {

Explanation cxx_abi(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols mangled =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return is_mangled(symbol.name()); });
  if (mangled.empty()) return std::nullopt;
  const auto best = best_offers(
      neighbours_of(inquiry, open.user), mangled, [&](const Neighbour& neighbour, const OpenSymbol& symbol) {
        const NamePath path = name_path(symbol.name());
        for (const std::string_view offered :
             inquiry.inventory.exports_of(image_of(neighbour)).with_leaf(path.leaf())) {
          if (differ_in_abi(symbol.name(), offered)) return offered;
        }
        return std::string_view();
      });
  if (!best) return std::nullopt;

  Finding finding = inquiry.finding(Cause::CxxAbi, open.user, "");
  finding.symbols = listed(best->symbols());
  finding.evidence.push_back(format("{} defines {} under another name.", inquiry.describe(best->from.path),
                                    all_of_them(best->offers.size())));
  const bool is_itself = best->from.object == &open.user;
  explain_abi_difference(best->offers[0].symbol.name(), best->offers[0].offered, name_of(open.user),
                         is_itself ? "another of its own parts" : std::string(base_name(best->from.path)),
                         finding);
  add_near_misses(finding, best->offers, readable_with_abi);
  return finding;
}

}  // namespace ldwhy
