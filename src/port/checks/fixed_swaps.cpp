// A swap or a conversion that does on every machine what is right on x86.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// `#define to_be32(x) bswap_32(x)`, or a stand-in for le32toh that does nothing.
void check_definition(Inspection& inspection, const Conversion& conversion) {
  const std::optional<Macro> macro = inspection.program.unit().macro(conversion.name);
  const Entity* function =
      conversion.result->callee() == conversion.name ? conversion.result->entity : nullptr;
  if (!function && (!macro || macro->place.is_system)) return;
  Nodes body = function ? function->sources : Nodes();
  inspection.warn(*conversion.operand,
                  {.cause = Cause::ByteOrder,
                   .message = fact::conversion_assumes_x86(conversion.name, conversion.is_little_endian),
                   .remedies = {remedy::define_with_endian_header(conversion.is_little_endian)},
                   .evidence = {fact::bytes_are_reversed_on(inspection.machine.name)},
                   .related = std::move(body),
                   .subject = function ? function->definition->place() : macro->place,
                   .changes_subject = true});
}

// `size = bswap_32(header->size)`, with no test at all.
void check_bare_swap(Inspection& inspection, const Node& call) {
  const Entity& swap = *call.entity;
  const Entity* function = call.function->entity;
  if (!names_swap(swap.name) || !is_integer(call.type()) || !is_integer(call.arguments[0]->type())) return;
  const bool is_elsewhere = !swap.definition && !swap.is_system() && !swap.name.starts_with("__");
  if ((swap.definition && !inspection.tests.always_swaps(swap)) || inspection.tests.is_in_order_macro(call) ||
      inspection.tests.is_conditional_swap(call) ||
      (function && (names_swap(function->name) || has_part(function->name, "bitrev"))))
    return;
  const auto is_in_format = [&](const Node& node) {
    return node.kind() == CXCursor_MemberRefExpr && stored_width(node) > 1 &&
           may_be_format(node.entity->record());
  };
  const Node& source = without_casts(*call.arguments[0]);
  const Entity* taker = with_casts(call).receiver;
  const auto is_put_into_bytes = [](const Node* use) {
    const Node& whole = with_casts(*use);
    if (!whole.parent->is(CXBinaryOperator_Assign) || whole.is_assigned()) return false;
    const Node& slot = without_implicit(whole.sibling());
    return slot.is_element_access() && !slot.is_call() &&
           is_byte(pointee_of(without_casts(*slot.operand()).type())) && !is_byte(slot.type());
  };
  const bool loads =
      is_in_format(source) && source.entity->sources.empty() && !inspection.incoming.is_raw(source);
  const bool stores = !inspection.incoming.is_raw(source) && !inspection.conversions.that_gives(source) &&
                      (is_put_into_bytes(&call) ||
                       (taker && taker->is_local() && std::ranges::any_of(taker->uses, is_put_into_bytes)));
  if (!loads && !stores) return;
  Warning warning{.cause = Cause::ByteOrder,
                  .message = fact::conversion_assumes_x86(swap.name, false),
                  .remedies = {remedy::use_conversion_for_swap(8 * number_width(call.type()))},
                  .evidence = {fact::bytes_are_reversed_on(inspection.machine.name)},
                  .subject = call.function->place()};
  if (is_elsewhere) warning.provisos = {{{key_of(swap)}, Trait::AlwaysSwaps}};
  const auto is_chosen = [&](const Node* use) { return is_in_branch(*use); };
  if (function && !function->uses.empty() && std::ranges::all_of(function->uses, is_chosen)) return;
  inspection.warn_of_order(call, std::move(warning));
}

}  // namespace

void check_fixed_swaps(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (!node.entity) continue;
    if (node.entity->definition == &node && names_swap(node.entity->name) &&
        inspection.tests.always_swaps(*node.entity))
      inspection.testimony.traits.emplace(key_of(*node.entity), Trait::AlwaysSwaps);
    if (node.is_call() && node.arguments.size() == 1) check_bare_swap(inspection, node);
  }
  for (const Conversion& conversion : inspection.conversions.all()) {
    const Node& operand = *conversion.operand;
    if (conversion.belies_name && !inspection.tests.is_decided(operand) &&
        !inspection.tests.governs_callers(operand))
      check_definition(inspection, conversion);
  }
}

}  // namespace ldwhy::port
