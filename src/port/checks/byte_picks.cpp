// Single bytes of a number, taken by their place in memory.

#include "port/checks/inspection.hpp"
#include "port/flow/exposure.hpp"
#include "port/flow/storage.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kOutputCalls =
    "putchar putc fputc putc_unlocked putchar_unlocked printf fprintf sprintf snprintf put sputc operator<< "
    "push_back";

void report(Inspection& inspection, const Node& site, const Node& object, const Nodes& related) {
  Warning warning{.cause = Cause::ByteOrder,
                  .message = fact::bytes_are_picked(sized(pointee_of(object.type()))),
                  .remedies = {remedy::take_bytes_with_shifts()},
                  .evidence = {fact::first_bytes_differ(inspection.machine.name)},
                  .related = related};
  if (const Entity* number = holder_of(object); number && !site.place_in_macro())
    warning.subject = number->place();
  inspection.warn_of_order(site, std::move(warning));
}

// `bytes[0] = other[3]`, or any step of a reversal by hand.
bool is_moved_to_byte(const Node& access) {
  const Node& whole = with_casts(access);
  if (whole.parent->callee() == "swap") return true;
  if (whole.is_assigned()) {
    const Node& value = without_casts(whole.sibling());
    return value.is_element_access() && is_byte(value.type());
  }
  return false;
}

// `bytes[4 * i + 3]` picks a channel of each word, and `bytes[bit / 8]` counts bits across words.
bool follows_layout(const Node& index, const Origins& origins, const Node& access) {
  const Node& bare = without_casts(index);
  if (origins.objects.size() != 1 || origins.objects[0]->function != access.function) return false;
  const auto has_constant = [](const Node& node, CXBinaryOperatorKind operation, long long constant) {
    return node.is(operation) && std::ranges::any_of(node.children, [&](const Node* side) {
             return side->integer_value() == constant;
           });
  };
  if (has_constant(bare, CXBinaryOperator_Div, 8) || has_constant(bare, CXBinaryOperator_Shr, 3)) return true;
  return bare.is(CXBinaryOperator_Add) && bare.children[1]->integer_value() &&
         has_constant(without_casts(*bare.children[0]), CXBinaryOperator_Mul,
                      size_of(pointee_of(origins.objects[0]->type())));
}

// `((char*)&size)[i] = packet[3 - i]`, or the other way.
bool is_exchanged_with_buffer(const Inspection& inspection, const Node& access, const Origins& origins) {
  const Node& whole = with_casts(access);
  if (!whole.parent->is(CXBinaryOperator_Assign) || origins.objects.size() != 1 ||
      !is_address_of_one(*origins.objects[0]) || origins.objects[0]->function != access.function)
    return false;
  const Node& other = without_casts(whole.sibling());
  if (!other.is_element_access() || !is_byte(other.type())) return false;
  const Origins buffer = origins_of(*other.operand(), Reach::Unit);
  return buffer.objects.empty() &&
         !inspection.buffers.is_scratch(buffer, whole.is_assigned() ? Direction::In : Direction::Out) &&
         (crosses_interface(buffer) || inspection.buffers.has_channel(buffer));
}

void check_byte_access(Inspection& inspection, const Node& access) {
  const Node& whole = with_casts(access);
  if (whole.parent->is(CXUnaryOperator_AddrOf)) return;
  const Origins origins = origins_of(*access.operand(), Reach::Callers);
  if (origins.objects.empty()) return;
  const auto is_moved = [](const Entity* holder) {
    return std::ranges::any_of(holder->sources, [&](const Node* source) {
      return source->is_step() || source->kind() == CXCursor_CompoundAssignOperator;
    });
  };
  const Node& base = without_casts(*access.operand());
  const Node* index = access.kind() == CXCursor_ArraySubscriptExpr ? access.children[1]
                      : base.is(CXBinaryOperator_Add)              ? base.children[1]
                                                                   : nullptr;
  // A loop over all the bytes copies, hashes or compares them, unless it prints them.
  const bool picks_one =
      (!index || index->integer_value()) && std::ranges::none_of(origins.holders, is_moved);
  const bool is_printed = whole.argument_index() && is_one_of(whole.parent->callee(), kOutputCalls);
  const Entity* function = access.function->entity;
  const bool has_pattern = index && follows_layout(*index, origins, access);
  const bool is_exchanged = is_exchanged_with_buffer(inspection, access, origins);
  if ((!is_exchanged && ((!picks_one && !is_printed && !has_pattern) || is_moved_to_byte(access))) ||
      is_only_counted(&access) || (function && names_swap(function->name)))
    return;
  for (const Node* object : origins.objects) {
    const CXType real = pointee_of(object->type());
    const Entity* holder = holder_of(*object);
    if (number_width(element_of(real)) <= 1 || !holder || is_order_probe(access, holder->sources)) continue;
    if (!is_address_of_one(*object) && !is_used_as_declared(holder) && !has_pattern) continue;
    // The way to read a field of a format on any machine is to put its bytes together.
    const bool is_joined = whole.parent->is(CXBinaryOperator_Shl) || whole.parent->is(CXBinaryOperator_Or);
    if (is_joined && holder->is_field() &&
        (holder->sources.empty() || inspection.incoming.of_object(*object, real).kind == Fate::Converted))
      continue;
    const bool matters = whole.is_assigned()
                             ? inspection.incoming.of_object(*object, real).kind == Fate::Interpreted
                             : inspection.outgoing.native_object(*object, real).has_value();
    if (!matters || inspection.tests.governs(*object)) continue;
    report(inspection, object->function == access.function ? access : *object, *object, {object, &access});
  }
}

// `(uint8_t*)pixels + 3`, to step through one channel.
void check_offset_into_word(Inspection& inspection, const Node& sum) {
  const Node& cast = without_implicit(*sum.children[0]);
  const long long width = cast.is_explicit_cast() ? number_width(pointee_of(without_casts(cast).type())) : 0;
  const Node& offset = without_casts(*sum.children[1]);
  if (width <= 1 || !with_casts(sum).argument_index() || as_copy(*with_casts(sum).parent) ||
      as_transfer(*with_casts(sum).parent))
    return;
  const auto counts_to_width = [&](const Node* use) {
    const Node& whole = with_implicit(*use);
    return whole.parent->is(CXBinaryOperator_LT) && whole.sibling().integer_value() == width;
  };
  const bool is_channel =
      offset.is_name() && offset.entity && std::ranges::any_of(offset.entity->uses, counts_to_width);
  const Node& words = without_casts(cast);
  if (is_address_of_one(words) && !inspection.outgoing.native_object(words, pointee_of(words.type()))) return;
  if (is_channel || (offset.integer_value() > 0 && offset.integer_value() < width))
    report(inspection, sum, without_casts(cast), {});
}

}  // namespace

void check_byte_picks(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (!node.parent || node.parent->kind() == CXCursor_UnaryExpr) continue;
    if (!node.is_call() && node.is_element_access() && is_byte(node.type()))
      check_byte_access(inspection, node);
    if (node.is(CXBinaryOperator_Add) && is_byte(pointee_of(node.type())))
      check_offset_into_word(inspection, node);
  }
}

}  // namespace ldwhy::port
