#include "port/checks/narrow_long.hpp"

#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// `if (sizeof(long) == 8)`, `#if ULONG_MAX > 0xffffffff`, or a test that the value fits.
bool has_asked_for_width(const Inspection& inspection, const Node& node) {
  const Place place = node.place();
  const auto is_width_name = [](std::string_view name) {
    return has_part(name, "max 64 32 sizeof wordsize bits");
  };
  const auto tests_width = [&](const Conditional& conditional) {
    return conditional.holds(place.offset) && std::ranges::any_of(conditional.names, is_width_name);
  };
  return std::ranges::any_of(inspection.program.unit().text(place.file).conditionals(), tests_width) ||
         is_under_condition(node, [&](const Node& condition) {
           return any_within(condition, [&](const Node& part) {
             return part.kind() == CXCursor_UnaryExpr || has_word(part.callee(), "max sizeof wordsize bits");
           });
         });
}

}  // namespace

bool is_long(CXType type) { return plain(type).kind == CXType_Long || plain(type).kind == CXType_ULong; }

bool is_wide(CXType type) { return is_integer(type) && number_width(type) == 8; }

void warn_of_width(Inspection& inspection, const Node& site, const Fact& message, const Remedy& edit,
                   const Nodes& related) {
  if (has_asked_for_width(inspection, site)) return;
  Warning warning{Cause::TypeWidth, message,       {edit}, {fact::long_is_narrower(inspection.machine.name)},
                  related,          OnHost::Absent};
  // All that one variable or field is too narrow for is one fault.
  if (const Entity* taker = site.is_cast() ? with_casts(site).receiver : nullptr)
    warning.subject = taker->place();
  inspection.warn(site, std::move(warning));
}

}  // namespace ldwhy::port
