#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {

Explanation missing_rtti(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols typeinfos =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return symbol.name().starts_with("_ZTI"); });
  if (typeinfos.empty()) return std::nullopt;
  const auto best =
      best_offers(neighbours_of(inquiry, open.user), typeinfos,
                  [&](const Neighbour& neighbour, const OpenSymbol& symbol) {
                    const std::string vtable = format("_ZTV{}", symbol.name().substr(4));
                    if (!exports(image_of(neighbour), vtable) && neighbour.object &&
                        !depends_directly(open.user, *neighbour.object))
                      return std::string_view();
                    const auto inside = internal_definitions(image_of(neighbour), {vtable, symbol.name()});
                    const bool has_typeinfo =
                        inside.contains(symbol.name()) || exports(image_of(neighbour), symbol.name());
                    const bool has_vtable = inside.contains(vtable) || exports(image_of(neighbour), vtable);
                    return has_vtable && !has_typeinfo ? symbol.name() : std::string_view();
                  });
  if (!best) return std::nullopt;

  const std::string library(base_name(best->from.path));
  const std::string type = replace_all(readable(best->offers[0].offered), "typeinfo for ", "");
  Finding finding = inquiry.finding(Cause::MissingRtti, open.user,
                                    format("{} needs {}, but {} was compiled without RTTI",
                                           name_of(open.user), mention(best->symbols()), library));
  finding.root = inquiry.root(best->from.path);
  finding.symbols = listed(best->symbols());
  finding.evidence.push_back(
      format("{} has the vtable of {} without its typeinfo, which is what -fno-rtti leaves.",
             inquiry.describe(best->from.path), type));
  finding.fixes = {{format("compile all of {} with -fno-rtti too", name_of(open.user))},
                   {format("rebuild {} without -fno-rtti", library)}};
  return finding;
}

}  // namespace ldwhy
