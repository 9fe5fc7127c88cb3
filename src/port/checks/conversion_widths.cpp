// A conversion of another width or sign than what it converts. x86 hides it, since there it does nothing.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// Where the result is stored, at once or by way of a local variable.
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
  if (source.kind() != CXCursor_DeclRefExpr || !source.entity || !source.entity->is_local() ||
      width == conversion.width)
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
  const Entity* field = holder_of(*misfit);
  inspection.warn(
      *conversion.operand,
      {.cause = Cause::ByteOrder,
       .message = fact::converts_other_width(conversion.name, conversion.width, sized(misfit->type())),
       .remedies = {remedy::convert_at_width(width > 1 ? 8 * width : 0)},
       .evidence = {fact::swap_misplaces_bytes(inspection.machine.name)},
       .subject = field && field->is_field() ? std::optional(field->place()) : std::nullopt});
}

// A project's macro that is `(x)` on x86 keeps the sign there, and a swap does not.
void check_sign(Inspection& inspection, const Conversion& conversion) {
  const auto is_signed = [](const Node& node) {
    return plain(node.type()).kind >= CXType_Char_S && is_integer(node.type());
  };
  const Node* given = conversion.result;
  while (given->is_implicit()) given = given->operand();
  const std::optional<Macro> macro = inspection.program.unit().macro(conversion.name);
  if (!macro || macro->place.is_system || stored_width(*conversion.operand) == 0 ||
      !is_signed(*conversion.operand) || is_signed(*given) || conversion.way == Conversion::FromHost)
    return;
  const Node& whole = with_implicit(*given);
  const bool is_tested = whole.parent->is(CXBinaryOperator_LT) && whole.sibling().integer_value() == 0;
  if (!is_tested) return;
  inspection.warn(*conversion.operand,
                  {.cause = Cause::ByteOrder,
                   .message = fact::conversion_drops_sign(conversion.name, inspection.machine.name),
                   .remedies = {remedy::cast_result(name_of(conversion.operand->type()))}});
}

}  // namespace

void check_conversion_widths(Inspection& inspection) {
  for (const Conversion& conversion : inspection.conversions.all()) {
    if (!conversion.is_little_endian) continue;
    check_width(inspection, conversion);
    check_sign(inspection, conversion);
  }
}

}  // namespace ldwhy::port
