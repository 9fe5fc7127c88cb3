#include "diagnose/causes/causes.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

template <class Filter>
Explanation find_hidden(const Inquiry& inquiry, const Unresolved& open, const Filter& is_suspect) {
  const auto names = names_of(open.symbols);
  const LoadedObject* holder = nullptr;
  OpenSymbols hidden;

  for (const LoadedObject* object : inquiry.visible_to(open.user)) {
    // A static function of the same name, far away in the process, is a coincidence.
    const bool is_near = depends_directly(open.user, *object) || object == &inquiry.process.program() ||
                         object == open.user.parent;
    if (!is_near || is_part_of_c_library(object->path) || !is_suspect(*object)) continue;
    const auto inside = internal_definitions(image_of(*object), names);
    OpenSymbols found = those_where(open.symbols, [&](const OpenSymbol& symbol) {
      return inside.contains(symbol.name()) && !exports(image_of(*object), symbol.name());
    });
    if (found.size() <= hidden.size()) continue;
    holder = object;
    hidden = std::move(found);
  }
  if (!holder) return std::nullopt;

  const std::string library = name_of(*holder);
  Finding finding = inquiry.finding(Cause::NotExported, open.user,
                                    format("{} defines {} but does not export {}", library, mention(hidden),
                                           hidden.size() == 1 ? "it" : "them"));
  finding.root = inquiry.root(holder->path);
  finding.symbols = listed(hidden);
  finding.evidence.push_back(
      format("{} has {} in its static symbol table, and not in the dynamic one that the loader reads.",
             inquiry.describe(holder->path), all_of_them(hidden.size())));
  if (holder == &inquiry.process.program()) {
    finding.fixes.push_back(
        {format("link {} with -rdynamic (in CMake, ENABLE_EXPORTS), and give the symbols default visibility",
                library)});
  } else {
    finding.fixes.push_back(
        {format("in {}, declare it with __attribute__((visibility(\"default\"))) and not static, and list it "
                "as global in any version script",
                library)});
    finding.fixes.push_back(
        {format("if it is internal to {}, stop using it in {}", library, name_of(open.user))});
  }
  return finding;
}

}  // namespace

Explanation not_exported(const Inquiry& inquiry, const Unresolved& open) {
  return find_hidden(inquiry, open, [](const LoadedObject&) { return true; });
}

// A dependency that supplies nothing else, or the host itself, is surely where the symbol was meant to come
// from.
Explanation not_exported_by_intended_provider(const Inquiry& inquiry, const Unresolved& open) {
  return find_hidden(inquiry, open, [&](const LoadedObject& object) {
    return &object == &inquiry.process.program() || !inquiry.process.supplies(object, open.user);
  });
}

}  // namespace ldwhy
