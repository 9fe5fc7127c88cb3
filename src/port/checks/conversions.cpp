// Conversions of byte order that are wrong in a way that x86 hides, since there they do nothing.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// A field or an element, whose width is that of the format. A local may be wider than what it holds.
long long stored_width(const Node& node) {
  const bool is_field = node.kind() == CXCursor_MemberRefExpr && node.entity && node.entity->is_field() &&
                        clang_Cursor_isBitField(node.entity->cursor) == 0;
  return (is_field || node.is_element_access()) && is_integer(node.type()) ? number_width(node.type()) : 0;
}

const Node* destination_of(const Conversion& conversion) {
  const Node& whole = with_casts(*conversion.result);
  const CXBinaryOperatorKind operation = whole.parent->binary_operator();
  const bool assigns = operation == CXBinaryOperator_Assign ||
                       (operation >= CXBinaryOperator_AndAssign && operation <= CXBinaryOperator_OrAssign);
  const bool is_stored = assigns && whole.parent->children[1] == &whole;
  return is_stored ? &without_implicit(whole.sibling()) : nullptr;
}

bool is_in_place(const Conversion& conversion) {
  const Node* destination = destination_of(conversion);
  return destination && holder_of(*destination) && holder_of(*destination) == holder_of(*conversion.operand);
}

// That, or where the local variable that takes the result is copied to.
const Node* final_destination_of(const Conversion& conversion) {
  const Entity* local = with_casts(*conversion.result).receiver;
  const auto is_alike = [&](const Node* source) {
    return source == &with_casts(*conversion.result) || source->integer_value();
  };
  const bool only_carries = local && local->is_local() && is_integer(local->type()) &&
                            conversion.way == Conversion::FromHost &&
                            std::ranges::all_of(local->sources, is_alike);
  for (const Node* use : only_carries ? local->uses : Nodes()) {
    const Node& whole = with_casts(*use);
    if (whole.parent->is(CXBinaryOperator_Assign) && !whole.is_assigned() &&
        stored_width(without_implicit(whole.sibling())) > 1)
      return &without_implicit(whole.sibling());
  }
  return destination_of(conversion);
}

// The side of `conversion` that is in the fixed order, if it is in memory and has another width.
const Node* misfit_of(const Inspection& inspection, const Conversion& conversion) {
  const auto misfits = [&](const Node* node) {
    return node && stored_width(*node) != 0 && stored_width(*node) != conversion.width;
  };
  const Node* destination = final_destination_of(conversion);
  const Node& source = without_casts(*conversion.operand);
  const bool stores = conversion.way == Conversion::FromHost || inspection.conversions.is_computed(source);
  // The two directions do the same, and so their names are often mixed up.
  const bool source_fits = stored_width(source) == conversion.width;
  if (stores && misfits(destination) && !(source_fits && stored_width(*destination) > conversion.width))
    return destination;
  const bool destination_fits = destination && stored_width(*destination) == conversion.width;
  if (stores || !misfits(&source) || (destination_fits && conversion.way == Conversion::Either))
    return nullptr;
  // A wide field that the program fills itself may hold a narrower value.
  const Entity* holder = holder_of(source);
  const auto is_narrow_value = [&](const Node* value) {
    return number_width(without_casts(*value).type()) <= conversion.width;
  };
  const bool may_hold_less = stored_width(source) > conversion.width && holder &&
                             (std::ranges::any_of(holder->sources, is_narrow_value) ||
                              std::ranges::any_of(holder->element_sources, is_narrow_value));
  return may_hold_less ? nullptr : &source;
}

// The same for a variable: one that is too narrow, or that was filled whole from bytes.
const Node* variable_misfit_of(const Inspection& inspection, const Conversion& conversion) {
  const Node& source = without_casts(*conversion.operand);
  const long long width = number_width(source.type());
  const bool is_real = !is_integer(source.type()) && plain(source.type()).kind != CXType_Enum;
  if (is_real && &source == conversion.operand && !has_part(conversion.name, "float double")) return &source;
  const Entity* taker = with_casts(*conversion.result).receiver;
  if (conversion.way == Conversion::FromHost) {
    const bool is_cut = taker && taker->is_local() && is_integer(taker->type()) &&
                        number_width(taker->type()) < conversion.width;
    return is_cut ? taker->definition : nullptr;
  }
  if (source.kind() != CXCursor_DeclRefExpr || !source.entity->is_local() || width == conversion.width)
    return nullptr;
  return source.entity->sources.size() <= (is_in_place(conversion) ? 1 : 0) &&
                 inspection.incoming.is_filled_raw(*source.entity)
             ? &source
             : nullptr;
}

void check_width(Inspection& inspection, const Conversion& conversion) {
  if (conversion.width == 0) return;
  const Node* misfit = misfit_of(inspection, conversion);
  if (!misfit) misfit = variable_misfit_of(inspection, conversion);
  if (!misfit) return;
  const long long width = number_width(misfit->type());
  inspection.warn(*conversion.operand, {.cause = Cause::ByteOrder,
                                        .message = fact::converts_other_width(
                                            conversion.name, conversion.width, sized(misfit->type())),
                                        .remedies = {remedy::convert_at_width(width > 1 ? 8 * width : 0)},
                                        .evidence = {fact::swap_misplaces_bytes(inspection.machine.name)}});
}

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
  const bool is_parameter = conversion.way == Conversion::FromHost &&
                            operand.kind() == CXCursor_DeclRefExpr && operand.entity->is_parameter() &&
                            !inspection.incoming.is_raw(operand) && !is_in_place(conversion);
  // `htonl(1) == 1` asks for the order.
  const bool is_native = is_parameter || (conversions.is_computed(operand) && operand.integer_value() != 1);
  const Node* use = is_native ? conversions.use_as_number(*conversion.result) : nullptr;
  // htonl often stands for ntohl, so that only a split into bytes tells.
  if (use && is_parameter && !conversion.is_little_endian && !is_byte(with_casts(*use->parent).type()))
    use = nullptr;
  // `le32toh(header->offset + 4096)`
  const bool computes_early = conversion.way == Conversion::ToHost && conversion.is_little_endian &&
                              (operand.is(CXBinaryOperator_Add) || operand.is(CXBinaryOperator_Sub)) &&
                              stored_width(without_casts(*operand.children[0])) == conversion.width &&
                              !(destination_of(conversion) && stored_width(*destination_of(conversion)) > 0);
  const bool is_assembled = conversion.way == Conversion::ToHost && conversions.is_assembled(operand);
  if (!use && !is_repeated && !computes_early && !is_assembled) return;
  inspection.warn(
      operand,
      {.cause = Cause::ByteOrder,
       .message = fact::converts_native_value(conversion.name),
       .remedies = {remedy::convert_only_at_edge()},
       .evidence = {fact::swaps_only_on(conversion.is_little_endian ? inspection.machine.name : "x86")},
       .related = {use}});
}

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
  const bool starts_native =
      variable.is_parameter()
          ? conversion && conversion->way == Conversion::FromHost && !inspection.incoming.is_raw(**first)
          : !variable.sources.empty() && variable.sources[0]->parent == variable.definition &&
                inspection.conversions.is_computed(*variable.sources[0]) &&
                !inspection.incoming.is_filled_raw(variable);
  if (!starts_native) return;
  const auto is_later = [&](const Node* use) { return use->place().offset > (*first)->place().offset; };
  for (const Node* use : variable.uses) {
    if (!is_later(use)) continue;
    if (is_reversed(use) || with_implicit(*use).is_assigned() || inspection.conversions.that_takes(*use))
      return;
    if (!inspection.conversions.use_as_number(*use)) continue;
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
    if (inspection.conversions.that_takes(*use) || with_implicit(*use).is_assigned()) return;
    // What comes before it is filled is of another value.
    if (with_implicit(*use).parent->is(CXUnaryOperator_AddrOf)) early = nullptr;
    if (!early && inspection.conversions.use_as_number(*use)) early = use;
  }
  const auto is_lent = [](const Node* use) { return with_implicit(*use).parent->is(CXUnaryOperator_AddrOf); };
  if (!early || (variable->is_local() && std::ranges::none_of(variable->uses, is_lent))) return;
  inspection.warn(*early, {.cause = Cause::ByteOrder,
                           .message = fact::is_used_before_conversion(variable->name),
                           .remedies = {remedy::convert_first()},
                           .evidence = {fact::swaps_only_on(inspection.machine.name)},
                           .related = {&operand}});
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
  const auto is_chosen = [&](const Node* use) {
    return is_under_condition(*use, [](const Node&) { return true; });
  };
  if (function && !function->uses.empty() && std::ranges::all_of(function->uses, is_chosen)) return;
  inspection.warn_of_order(call, std::move(warning));
}

}  // namespace

void check_conversions(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (!node.entity) continue;
    const bool declares = node.entity->definition == &node;
    if (declares && (node.entity->is_local() || node.entity->is_parameter()) && is_integer(node.type()))
      check_use_after_reversal(inspection, *node.entity);
    if (declares && names_swap(node.entity->name) && inspection.tests.always_swaps(*node.entity))
      inspection.testimony.traits.emplace(key_of(*node.entity), Trait::AlwaysSwaps);
    if (node.is_call() && node.arguments.size() == 1) check_bare_swap(inspection, node);
  }
  for (const Conversion& conversion : inspection.conversions.all()) {
    const Node& operand = *conversion.operand;
    if (conversion.is_little_endian) check_width(inspection, conversion);
    if (inspection.tests.is_decided(operand) || inspection.tests.governs_callers(operand)) continue;
    if (conversion.belies_name) check_definition(inspection, conversion);
    if (conversion.is_little_endian) check_use_before(inspection, conversion);
    check_needless(inspection, conversion);
  }
}

}  // namespace ldwhy::port
