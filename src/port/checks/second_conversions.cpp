// A field that is converted though it is in the wanted order already.

#include "port/checks/inspection.hpp"

namespace ldwhy::port {
namespace {

// The variable that `a.b->c` starts from.
const Entity* base_of(const Node& access) {
  const Node& bare = without_casts(access);
  return bare.kind() == CXCursor_MemberRefExpr && bare.operand() ? base_of(*bare.operand()) : holder_of(bare);
}

// Where, in the function of `site`, `object` undergoes `conversion`: there, or in a call that is given it.
const Node* event_of(const Conversion& conversion, const Entity& object, const Node& site) {
  const Entity* converted = base_of(*destination_of(conversion));
  const Node* block = with_casts(*conversion.result).parent->parent;
  if (!converted || block->kind() != CXCursor_CompoundStmt) return nullptr;
  if (converted == &object) return site.is_within(*block) ? conversion.result : nullptr;
  for (const Node* given :
       converted->is_parameter() && block->parent == block->function ? converted->sources : Nodes()) {
    if (given->function == site.function && given->argument_index() && holder_of(*given) == &object)
      return given->parent;
  }
  return nullptr;
}

// The conversion that has already put the field `operand` in the machine's order, or null.
const Conversion* earlier_conversion_of(const Inspection& inspection, const Node& operand) {
  const Entity& field = *operand.entity;
  const Conversion* earlier = nullptr;
  for (const Node* source : field.sources) {
    if (is_symmetric(*source)) continue;
    const Conversion* conversion = inspection.conversions.that_gives(*source);
    if (!conversion || conversion->way == Conversion::FromHost || earlier) return nullptr;
    earlier = conversion;
  }
  if (!earlier || !destination_of(*earlier) || inspection.conversions.is_computed(*earlier->operand))
    return nullptr;
  if (!is_in_place(*earlier))
    return earlier->way != Conversion::ToHost || may_be_format(field.record()) ? nullptr : earlier;
  // In place, it holds for one object and until that is filled again.
  const Entity* object = base_of(operand);
  const Node* event = object ? event_of(*earlier, *object, operand) : nullptr;
  if (!event || operand.position < event->position || operand.is_within(*event)) return nullptr;
  const auto refills = [&](const Node* use) {
    return use->position > event->position && use->position < operand.position && !use->is_within(*event) &&
           with_implicit(*use).parent->kind() != CXCursor_MemberRefExpr;
  };
  return std::ranges::none_of(object->uses, refills) ? earlier : nullptr;
}

// It is counted with, or kept in a struct that is the program's own.
bool is_wanted_as_number(const Inspection& inspection, const Conversion& conversion) {
  const Entity* taker = with_casts(*conversion.result).receiver;
  return inspection.conversions.use_as_number(*conversion.result) ||
         (taker && taker->is_field() && !may_be_format(taker->record()));
}

}  // namespace

void check_second_conversion(Inspection& inspection, const Conversion& conversion) {
  const Node& operand = without_casts(*conversion.operand);
  if (operand.kind() != CXCursor_MemberRefExpr || stored_width(operand) == 0 || is_in_place(conversion))
    return;
  const Node* destination = destination_of(conversion);
  const bool joins_stored =
      destination && has_little_endian_type(destination->type()) && has_little_endian_type(operand.type());
  const Conversion* earlier =
      conversion.way != Conversion::FromHost && is_wanted_as_number(inspection, conversion)
          ? earlier_conversion_of(inspection, operand)
          : nullptr;
  if (!joins_stored && !earlier) return;
  inspection.warn(operand, {.cause = Cause::ByteOrder,
                            .message = fact::is_converted_twice(operand.entity->name),
                            .remedies = {remedy::convert_only_at_edge()},
                            .evidence = {fact::swaps_only_on(inspection.machine.name)},
                            .related = {earlier ? earlier->operand : nullptr},
                            .subject = operand.entity->place()});
}

}  // namespace ldwhy::port
