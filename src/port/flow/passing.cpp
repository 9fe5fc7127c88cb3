#include "port/flow/passing.hpp"

#include "port/flow/calls.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestCopy = 4;
constexpr int kMostSteps = 200;

bool is_bitwise(CXBinaryOperatorKind operation) {
  return (operation >= CXBinaryOperator_And && operation <= CXBinaryOperator_Or) ||
         (operation >= CXBinaryOperator_AndAssign && operation <= CXBinaryOperator_OrAssign);
}

bool may_reorder(const Entity& function) {
  return names_swap(function.name) || names_conversion(function.name);
}

}  // namespace

std::optional<NativeEnd> Passing::native_end(const SlotAccess& access) const {
  steps_left_ = kMostSteps;
  return access.written ? source_of(*access.written, 0).end : destination_of(*access.node, 0);
}

// One that may have a fixed order outweighs the rest.
Passing::Source Passing::source_among(const Nodes& values, int depth) const {
  Source found{};
  for (const Node* value : values) {
    const Source source = source_of(*value, depth + 1);
    if (source.may_be_fixed) return source;
    if (!found.end) found = source;
  }
  return found;
}

Passing::Source Passing::source_of_variable(const Node& use, int depth) const {
  const Entity& variable = *use.entity;
  if (tests_.mentions(variable)) return kFixed;
  Nodes sources = sources_before(use);
  std::erase_if(sources, [](const Node* source) { return is_symmetric(*source); });
  if (!sources.empty()) return source_among(sources, depth);
  if (slots_.may_be_fixed(variable) || incoming_.is_filled_raw(variable)) return kFixed;
  const bool is_given =
      variable.is_parameter() ? variable.sources.empty() : std::ranges::any_of(variable.uses, is_lent);
  return is_given ? Source{NativeEnd{}, false} : Source{};
}

Passing::Source Passing::source_of(const Node& value, int depth) const {
  const Node& bare = without_casts(value);
  const Source native{NativeEnd{}, false};
  if (depth > kDeepestCopy || --steps_left_ < 0 || is_symmetric(value)) return {};
  if (const Conversion* conversion = conversions_.that_gives(value))
    return conversion->way == Conversion::ToHost && !conversions_.is_computed(*conversion->operand) ? native
                                                                                                    : kFixed;
  if (tests_.is_decided(bare) || has_fixed_order(bare.type())) return kFixed;
  if (bare.integer_value()) return conversions_.is_ordered_constant(value) ? native : kFixed;
  if (bare.is_step() || is_byte(bare.type()) || conversions_.is_computed(bare)) return native;
  if (is_bitwise(bare.binary_operator())) return source_among(bare.children, depth);
  if (tests_.governs(bare)) return kFixed;
  if (bare.kind() == CXCursor_ConditionalOperator && bare.children.size() == 3)
    return source_among({bare.children[1], bare.children[2]}, depth);
  if (bare.is_call() && !bare.is_element_access()) {
    if (!bare.entity || may_reorder(*bare.entity)) return kFixed;
    const bool is_in_sight = bare.entity->definition && bare.entity->is_function();
    return is_in_sight ? source_among(bare.entity->sources, depth) : native;
  }
  const Entity* holder = holder_of(bare);
  if (!holder) return {};
  if (bare.is_name() && is_plain_variable(*holder)) return source_of_variable(bare, depth);
  if (slots_.may_be_fixed(*holder) || incoming_.is_raw(bare)) return kFixed;
  return {NativeEnd{holder->is_field() ? holder : nullptr}, false};
}

// One conversion among them settles it.
Passing::End Passing::destination_among(const Nodes& uses, int depth) const {
  const auto may_convert = [&](const Node* use) {
    return conversions_.that_takes(*use) || is_lent(use) || tests_.is_conditional_swap(*use);
  };
  if (std::ranges::any_of(uses, may_convert)) return std::nullopt;
  for (const Node* use : uses) {
    if (const End end = destination_of(*use, depth + 1)) return end;
  }
  return std::nullopt;
}

Passing::End Passing::destination_in(const Entity& receiver, const Node& value, int depth) const {
  if (receiver.is_function())
    return receiver.uses.empty() ? End(NativeEnd{}) : destination_among(receiver.uses, depth);
  if (is_plain_variable(receiver))
    return tests_.mentions(receiver) ? std::nullopt : destination_among(uses_after(receiver, value), depth);
  const Node* place =
      value.parent->is(CXBinaryOperator_Assign) ? &without_implicit(value.sibling()) : nullptr;
  const bool is_into_bytes =
      place && place->is_element_access() && takes_bytes(without_casts(*place->operand()));
  if (slots_.may_be_fixed(receiver) || (is_into_bytes && !is_byte(place->type()))) return std::nullopt;
  if (receiver.is_field()) return NativeEnd{&receiver};
  // One number that a caller asks for, as against the elements of a copy.
  const bool is_result =
      receiver.is_parameter() && place && (place->is_name() || place->is(CXUnaryOperator_Deref));
  const bool is_global = !receiver.is_local() && !receiver.is_parameter() && place && place->is_name();
  const auto moves = [](const Node* source) { return source->is_step(); };
  return is_global || (is_result && std::ranges::none_of(receiver.sources, moves)) ? End(NativeEnd{})
                                                                                   : std::nullopt;
}

Passing::End Passing::destination_of(const Node& value, int depth) const {
  const Node& whole = with_casts(value);
  if (depth > kDeepestCopy || --steps_left_ < 0 || !whole.parent || tests_.is_decided(whole))
    return std::nullopt;
  if (conversions_.that_takes(value) || tests_.is_conditional_swap(whole) || whole.is_assigned())
    return std::nullopt;
  if (conversions_.use_as_number(value)) return NativeEnd{};
  const Node& outer = *whole.parent;
  if (outer.is(CXBinaryOperator_EQ) || outer.is(CXBinaryOperator_NE) || is_bitwise(outer.binary_operator())) {
    if (const End other = source_of(whole.sibling(), depth + 1).end;
        other && !whole.sibling().integer_value())
      return other;
    return outer.kind() == CXCursor_BinaryOperator && !outer.is_comparison()
               ? destination_of(outer, depth + 1)
               : std::nullopt;
  }
  if (outer.kind() == CXCursor_ConditionalOperator && outer.condition() != &whole)
    return destination_of(outer, depth);
  const Entity* receiver = whole.receiver;
  const CXType wanted = !receiver                 ? whole.type()
                        : receiver->is_function() ? clang_getCursorResultType(receiver->cursor)
                                                  : receiver->type();
  if (has_fixed_order(wanted)) return std::nullopt;
  const Entity* function = whole.argument_index() ? outer.entity : nullptr;
  if (function && (may_reorder(*function) || function->name.starts_with("inet_") ||
                   plain(function->type()).kind == CXType_FunctionNoProto))
    return std::nullopt;
  // No format is copied at another width.
  if (receiver && receiver->is_field() && is_integer(wanted) &&
      number_width(wanted) != number_width(value.type()))
    return NativeEnd{};
  if (receiver) return destination_in(*receiver, whole, depth);
  return function ? End(NativeEnd{}) : std::nullopt;
}

}  // namespace ldwhy::port
