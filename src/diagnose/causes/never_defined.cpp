#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/spellings.hpp"
#include "diagnose/wording.hpp"
#include "inventory/archives.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostObjectFiles = 2000;
// More than this, from a file that owns none of them, is some other library's interface.
constexpr size_t kMostStrayNames = 3;

Finding report(const Inquiry& inquiry, const LoadedObject& user, const OpenSymbols& symbols) {
  Finding finding = inquiry.finding(Cause::NeverDefined, user,
                                    format("{} uses {} of its own that it never defines", name_of(user),
                                           count_of(symbols.size(), "symbol")));
  if (symbols.size() == 1)
    finding.message = format("{} uses {} but never defines it", name_of(user), mention(symbols));
  finding.symbols = listed(symbols);
  return finding;
}

void add_own_near_misses(const Inquiry& inquiry, const LoadedObject& user, const OpenSymbols& symbols,
                         Finding& finding) {
  const ExportIndex& own = inquiry.inventory.exports_of(image_of(user), inquiry.depth == Depth::Full);
  for (const OpenSymbol& symbol : symbols) {
    if (!name_path(symbol.name()).ends_at_name) continue;
    for (const std::string_view offered : own.with_leaf(name_path(symbol.name()).leaf())) {
      if (qualified_name(offered) != qualified_name(symbol.name())) continue;
      add_near_misses(finding, {{symbol, offered}}, readable);
      break;
    }
  }
  if (!finding.near_misses.empty())
    finding.fixes.push_back({"make the definition's signature match the declaration's"});
}

}  // namespace

Explanation object_file_left_out(const Inquiry& inquiry, const Unresolved& open) {
  if (!inquiry.traces_archives()) return std::nullopt;
  std::vector<std::string> objects = inquiry.surroundings().own_objects();
  objects.resize(std::min(objects.size(), kMostObjectFiles));
  const NameSet names = names_of(open.symbols);
  for (const std::string& object : objects) {
    const auto defined = statically_defined(inquiry.inventory, object, image_of(open.user), names);
    if (defined.empty()) continue;
    const OpenSymbols symbols =
        those_where(open.symbols, [&](const OpenSymbol& symbol) { return has(defined, symbol.name()); });
    Finding finding = report(inquiry, open.user, symbols);
    finding.evidence.push_back(format("{} defines {}, and was left out of the link.",
                                      inquiry.files.shown(object), mention(symbols)));
    finding.fixes.push_back({format("add {} to the link of {}, with -Wl,-z,defs", inquiry.files.shown(object),
                                    name_of(open.user))});
    return finding;
  }
  return std::nullopt;
}

Explanation never_defined(const Inquiry& inquiry, const Unresolved& open) {
  const LoadedObject& user = open.user;
  const auto visible = inquiry.visible_to(user);
  const bool stands_alone = std::ranges::all_of(
      user.requests, [](const Request* request) { return is_toolchain_runtime(request->name); });
  const ExportIndex& own = inquiry.inventory.exports_of(image_of(user), inquiry.depth == Depth::Full);
  std::string scope;
  const OpenSymbols symbols = those_where(open.symbols, [&](const OpenSymbol& symbol) {
    if (version_of(*symbol.fault)) return false;
    if (const Ownership found = find_owner(inquiry, user, visible, symbol.name()); found.owner) {
      if (found.owner == &user) scope = found.scope;
      return found.owner == &user;
    }
    // Inline members show that the class is compiled into this file, and a namesake that the function is.
    const NamePath path = name_path(symbol.name());
    const bool has_namesake = !path.parts.empty() && !own.with_leaf(path.leaf()).empty();
    if (has_namesake && (stands_alone || path.parts.size() == 1)) return true;
    return stands_alone && open.symbols.size() <= kMostStrayNames && !symbol.name().starts_with("__");
  });
  if (symbols.empty()) return std::nullopt;

  Finding finding = report(inquiry, user, symbols);
  finding.confidence = Confidence::Likely;
  finding.evidence.push_back(format("Nothing that is loaded, and no library nearby, defines {}.",
                                    symbols.size() == 1 ? "it" : "them"));
  if (!scope.empty()) {
    finding.evidence.push_back(format("{} itself defines the other names of {}.", name_of(user), scope));
  } else if (stands_alone) {
    finding.evidence.push_back(format("{} is linked to no library that could have supplied {}.",
                                      name_of(user), symbols.size() == 1 ? "it" : "them"));
  }
  add_own_near_misses(inquiry, user, symbols, finding);
  add_definition_fixes(name_of(user), finding);
  if (scope.empty())
    finding.fixes.push_back(
        {"if it belongs to another library, install and link that; if to the program that opens this file, "
         "name that with --host"});
  return finding;
}

}  // namespace ldwhy
