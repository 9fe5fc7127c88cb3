// A value that is converted once too often, or counted with on the wrong side of its conversion.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// `le32toh(p[0] | p[1] << 8)`, `htole16(size + 2) * 2`, and `htonl(x) << 32 | htonl(x >> 32)`.
void check_needless(Inspection& inspection, const Conversion& conversion) {
  const Conversions& conversions = inspection.conversions;
  const Node& operand = without_casts(*conversion.operand);
  const Conversion* earlier = conversions.that_gives(*conversion.operand);
  const bool is_repeated = earlier && earlier != &conversion && earlier->name == conversion.name &&
                           !conversion.name.starts_with("__") && conversion.is_little_endian;
  const auto is_by_32 = [](const Node& shift) {
    return (shift.is(CXBinaryOperator_Shl) || shift.is(CXBinaryOperator_Shr)) &&
           shift.children[1]->integer_value() == 32;
  };
  const Node* user = with_casts(*conversion.result).parent;
  const bool crosses_halves = !conversion.is_little_endian && conversion.width == 4 && is_by_32(operand) &&
                              (user->is(CXBinaryOperator_Or) || user->is(CXBinaryOperator_Add)) &&
                              any_within(with_casts(*conversion.result).sibling(), is_by_32);
  if (crosses_halves) {
    inspection.warn(operand, {.cause = Cause::ByteOrder,
                              .message = fact::halves_are_exchanged(conversion.name),
                              .remedies = {remedy::convert_whole()},
                              .evidence = {fact::is_in_order_already(inspection.machine.name)}});
    return;
  }
  const bool is_parameter =
      conversion.way == Conversion::FromHost && operand.kind() == CXCursor_DeclRefExpr && operand.entity &&
      operand.entity->is_parameter() && !inspection.incoming.is_raw(operand) && !is_in_place(conversion) &&
      std::ranges::none_of(operand.entity->sources,
                           [](const Node* given) { return stored_width(without_casts(*given)) > 0; });
  // `htonl(1) == 1` asks for the order.
  const bool is_native = is_parameter || (conversions.is_computed(operand) && operand.integer_value() != 1);
  const Node* use = is_native ? conversions.use_as_number(*conversion.result) : nullptr;
  // htonl often stands for ntohl, so that only a split into bytes tells.
  if (use && is_parameter && !conversion.is_little_endian && !is_byte(with_casts(*use->parent).type()))
    use = nullptr;
  const Node* destination = destination_of(conversion);
  const bool is_stored = destination && stored_width(*destination) > 0;
  // `le32toh(header->offset + 4096)`
  const bool computes_early = conversion.way == Conversion::ToHost && conversion.is_little_endian &&
                              (operand.is(CXBinaryOperator_Add) || operand.is(CXBinaryOperator_Sub)) &&
                              stored_width(without_casts(*operand.children[0])) == conversion.width &&
                              !is_stored;
  // With a name that says no direction, a result that is not stored is wanted as a number.
  const bool gives_number =
      conversion.way == Conversion::ToHost || (conversion.way == Conversion::Either && !is_stored);
  const bool is_assembled = gives_number && conversions.is_assembled(operand);
  if (!use && !is_repeated && !computes_early && !is_assembled) return;
  inspection.warn(
      operand,
      {.cause = Cause::ByteOrder,
       .message = fact::converts_native_value(conversion.name),
       .remedies = {computes_early ? remedy::convert_first() : remedy::convert_only_at_edge()},
       .evidence = {fact::swaps_only_on(conversion.is_little_endian ? inspection.machine.name : "x86")},
       .related = {use}});
}

// Where `use` is reversed in place: `size = htole32(size)`, or `if (big_endian) swap(&size)`.
bool is_reversed_at(const Inspection& inspection, const Node& use) {
  if (const Conversion* conversion = inspection.conversions.that_takes(use))
    return is_in_place(*conversion) && conversion->is_little_endian && conversion->way != Conversion::ToHost;
  const Node& whole =
      with_casts(use).parent->is(CXUnaryOperator_AddrOf) ? with_casts(*with_casts(use).parent) : use;
  return whole.argument_index() && names_swap(whole.parent->callee()) && inspection.tests.is_decided(use);
}

// A count that was reversed to be written, and then serves as a count again.
void check_use_after_reversal(Inspection& inspection, const Entity& variable) {
  const auto is_reversed = [&](const Node* use) { return is_reversed_at(inspection, *use); };
  const auto first = std::ranges::find_if(variable.uses, is_reversed);
  if (first == variable.uses.end()) return;
  const Conversion* conversion = inspection.conversions.that_takes(**first);
  const auto is_counted = [&](const Node* source) {
    return source->place().offset < (*first)->place().offset && !is_symmetric(*source) &&
           (source->is_step() || inspection.conversions.is_computed(*source));
  };
  const auto is_filled = [&](const Node* use) {
    return is_lent(use) && use->place().offset < (*first)->place().offset;
  };
  const bool is_named_so =
      conversion && conversion->way == Conversion::FromHost && !inspection.incoming.is_raw(**first);
  const bool starts_native = (is_named_so || std::ranges::any_of(variable.sources, is_counted)) &&
                             std::ranges::none_of(variable.uses, is_filled);
  if (!starts_native) return;
  const auto is_later = [&](const Node* use) { return use->place().offset > (*first)->place().offset; };
  bool is_stored = false;
  for (const Node* use : variable.uses) {
    if (!is_later(use)) continue;
    if (is_reversed(use) || with_implicit(*use).is_assigned() || inspection.conversions.that_takes(*use))
      return;
    // One that was written out first is not returned for its order.
    is_stored = is_stored || is_lent(use);
    const bool is_returned = is_stored && with_casts(*use).parent->kind() == CXCursor_ReturnStmt;
    if (!is_returned && !inspection.conversions.use_as_number(*use)) continue;
    return inspection.warn(*use, {.cause = Cause::ByteOrder,
                                  .message = fact::is_used_after_reversal(variable.name),
                                  .remedies = {remedy::convert_a_copy()},
                                  .evidence = {fact::swaps_only_on(inspection.machine.name)},
                                  .related = {*first}});
  }
}

// `fread(&size, …); if (size > limit) …; size = le32toh(size);`
void check_use_before(Inspection& inspection, const Conversion& conversion) {
  const Node& operand = without_casts(*conversion.operand);
  const Entity* variable = operand.is_name() ? operand.entity : nullptr;
  if (!variable || conversion.way != Conversion::ToHost || !is_in_place(conversion) ||
      variable->is_parameter() || inspection.tests.is_conditional_swap(operand))
    return;
  const Node* early = nullptr;
  for (const Node* use : variable->uses) {
    if (use->function != operand.function || use->place().offset >= operand.place().offset) continue;
    if (use->is_within(*with_casts(*conversion.result).parent)) break;
    if (inspection.conversions.that_takes(*use)) return;
    // What comes before it is filled is of another value.
    if (is_lent(use) || with_implicit(*use).is_assigned()) early = nullptr;
    if (!early && inspection.conversions.use_as_number(*use)) early = use;
  }
  if (!early || (variable->is_local() && std::ranges::none_of(variable->uses, is_lent))) return;
  inspection.warn(*early, {.cause = Cause::ByteOrder,
                           .message = fact::is_used_before_conversion(variable->name),
                           .remedies = {remedy::convert_first()},
                           .evidence = {fact::swaps_only_on(inspection.machine.name)},
                           .related = {&operand}});
}

// `le16toh(table[++i])`, where the swap is a macro that names its argument twice.
void check_side_effect(Inspection& inspection, const Conversion& conversion) {
  const Node& operand = *conversion.operand;
  if (!any_within(operand, [](const Node& part) { return part.is_step(); })) return;
  const auto is_chosen = [&](const Node& node) {
    return is_dead(node) ||
           is_under_condition(node, [&](const Node& test) { return test.is_within(*conversion.result); });
  };
  const bool is_repeated = !is_chosen(operand) && any_within(*conversion.result, [&](const Node& other) {
    return &other != &operand && other.kind() == operand.kind() && !other.is_within(operand) &&
           !operand.is_within(other) && other.extent() == operand.extent() && !is_chosen(other);
  });
  if (!is_repeated) return;
  inspection.warn(operand, {.cause = Cause::ByteOrder,
                            .message = fact::evaluates_twice(conversion.name, inspection.machine.name),
                            .remedies = {remedy::step_apart()}});
}

}  // namespace

void check_conversions(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    const Entity* declared = node.entity && node.entity->definition == &node ? node.entity : nullptr;
    if (declared && (declared->is_local() || declared->is_parameter()) && is_integer(node.type()))
      check_use_after_reversal(inspection, *declared);
  }
  for (const Conversion& conversion : inspection.conversions.all()) {
    const Node& operand = *conversion.operand;
    if (inspection.tests.is_decided(operand) || inspection.tests.governs_callers(operand)) continue;
    check_needless(inspection, conversion);
    if (!conversion.is_little_endian) continue;
    check_use_before(inspection, conversion);
    check_second_conversion(inspection, conversion);
    check_side_effect(inspection, conversion);
  }
}

}  // namespace ldwhy::port
