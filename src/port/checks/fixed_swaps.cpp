// A swap or a conversion that does on every machine what is right on x86.

#include "port/checks/inspection.hpp"
#include "port/flow/reaching.hpp"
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

bool is_field_of_format(const Node& node) {
  return node.kind() == CXCursor_MemberRefExpr && stored_width(node) > 1 &&
         may_be_format(node.entity->record());
}

// `*(uint32_t*)bytes = …`
bool is_word_of_bytes(const Node& place) {
  return place.is_element_access() && !place.is_call() && !is_byte(place.type()) &&
         is_byte(pointee_of(without_casts(*place.operand()).type()));
}

// Whether `value`, or the variable that takes it, is stored where a format says what its order is.
bool is_stored_in_format(const Node& value, bool follows_variable = true) {
  const Node& whole = with_casts(value);
  const Entity* taker = whole.receiver;
  if (!taker) return false;
  if (whole.parent->is(CXBinaryOperator_Assign)) {
    const Node& place = without_implicit(whole.sibling());
    if (has_fixed_order(place.type()) || is_word_of_bytes(place) || is_field_of_format(place)) return true;
  }
  const auto is_stored = [](const Node* use) {
    if (!is_lent(use)) return is_stored_in_format(*use, false);
    const Node& call = *lent_pointer(*use)->parent;
    const auto copy = as_copy(call);
    const auto transfer = as_transfer(call);
    return (transfer && transfer->direction == Direction::Out) ||
           (copy && use->is_within(*copy->from) && !points_to_object(without_casts(*copy->to)));
  };
  return follows_variable && is_plain_variable(*taker) &&
         std::ranges::any_of(uses_after(*taker, whole), is_stored);
}

// A word as it lay in a format, whose reversal is then used as a number.
bool is_loaded_from_format(const Node& source) {
  if (has_fixed_order(source.type()) && !has_little_endian_type(source.type())) return true;
  return is_field_of_format(source) && source.entity->sources.empty();
}

// `if (flag) fix_up(header);`
bool is_alone_in_branch(const Node& call) {
  const Node* outer = call.parent->kind() == CXCursor_CompoundStmt && call.parent->children.size() == 1
                          ? call.parent->parent
                          : call.parent;
  return outer && outer->condition() && outer->condition() != &call;
}

// `size = bswap_32(header->size)`, with no test at all.
void check_bare_swap(Inspection& inspection, const Node& call) {
  const Entity& swap = *call.entity;
  const Entity* function = call.function->entity;
  if (!names_swap(swap.name) || !is_integer(call.type()) || !is_integer(call.arguments[0]->type()) ||
      number_width(call.type()) <= 1 || has_word(swap.name, "bit bits") || has_part(swap.name, "bitrev"))
    return;
  // In the body of another macro it may have been chosen by a test.
  if (!names_swap(inspection.first_word_of(call)) && inspection.first_word_of(call) != "std") return;
  const bool is_elsewhere = !swap.definition && !swap.is_system() && !swap.name.starts_with("__");
  if ((swap.definition && !inspection.tests.always_swaps(swap)) || inspection.tests.is_in_order_macro(call) ||
      inspection.tests.is_conditional_swap(call) ||
      (function && (names_swap(function->name) || has_part(function->name, "bitrev xlate cvt convert"))))
    return;
  const Node& source = without_casts(*call.arguments[0]);
  const bool is_raw = inspection.incoming.is_raw(source);
  const bool loads = !is_raw && is_loaded_from_format(source);
  const bool stores = !is_raw && !is_symmetric(source) && !inspection.conversions.that_gives(source) &&
                      !(is_field_of_format(source) && holder_of(source) == with_casts(call).receiver) &&
                      is_stored_in_format(call);
  // What is read raw and reversed in place counts as converted everywhere else.
  const bool reverses_in_place = is_raw && source.is_name() && source.entity == with_casts(call).receiver;
  if (!loads && !stores && !reverses_in_place) return;
  Warning warning{.cause = Cause::ByteOrder,
                  .message = fact::conversion_assumes_x86(swap.name, false),
                  .remedies = {remedy::use_conversion_for_swap(8 * number_width(call.type()))},
                  .evidence = {fact::bytes_are_reversed_on(inspection.machine.name)},
                  .subject = call.function->place()};
  if (is_elsewhere) warning.provisos = {{{key_of(swap)}, Trait::AlwaysSwaps}};
  const auto is_chosen = [&](const Node* use) {
    return is_under_condition(*use, may_ask_for_order) || is_alone_in_branch(*use);
  };
  if (function && !function->uses.empty() && std::ranges::all_of(function->uses, is_chosen)) return;
  inspection.warn_of_order(call, std::move(warning));
}

}  // namespace

void check_fixed_swaps(Inspection& inspection) {
  // Any swap of such a function may be in answer.
  std::set<const Node*> functions_that_ask;
  for (const Node& node : inspection.program.nodes()) {
    if (node.condition() && may_ask_for_order(*node.condition())) functions_that_ask.insert(node.function);
  }
  for (const Node& node : inspection.program.nodes()) {
    if (!node.entity) continue;
    if (node.entity->definition == &node && names_swap(node.entity->name) &&
        inspection.tests.always_swaps(*node.entity))
      inspection.testimony.traits.emplace(key_of(*node.entity), Trait::AlwaysSwaps);
    if (node.is_call() && node.arguments.size() == 1 && !functions_that_ask.contains(node.function))
      check_bare_swap(inspection, node);
  }
  for (const Conversion& conversion : inspection.conversions.all()) {
    const Node& operand = *conversion.operand;
    if (conversion.belies_name && !inspection.tests.is_decided(operand) &&
        !inspection.tests.governs_callers(operand))
      check_definition(inspection, conversion);
  }
}

}  // namespace ldwhy::port
