#include "port/flow/exposure.hpp"

#include <bit>

#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

bool is_byte_buffer(const Entity* holder) {
  const CXType pointee = pointee_of(holder->type());
  return is_byte(pointee) || (holder->is_parameter() && is_byte(pointee_of(pointee))) ||
         is_record(holder->type());
}

bool is_returned_to_outside(const Entity* holder) {
  if (holder->is_function())
    return holder->uses.empty() && clang_getCursorLinkage(holder->cursor) == CXLinkage_External;
  return std::ranges::any_of(holder->uses, [](const Node* use) {
    const Entity* function = with_casts(*use).receiver;
    return function && function->is_function() && function->uses.empty();
  });
}

// Whether the words behind `cast` are taken one after another, and not as one value of a caller's.
bool is_walked(const Node& cast) {
  const auto moves_on = [](const Node* use) {
    const Node& whole = with_casts(*use);
    return whole.parent->is_step() || whole.parent->kind() == CXCursor_CompoundAssignOperator ||
           (whole.parent->kind() == CXCursor_ArraySubscriptExpr &&
            !whole.parent->children[1]->integer_value());
  };
  const Entity* words = with_casts(cast).receiver;
  return moves_on(&cast) || (words && words->is_local() && std::ranges::any_of(words->uses, moves_on));
}

// A `void*` that one function walks in words and also in bytes, as a hash does with its tail.
bool is_also_walked_in_bytes(const Node& cast) {
  const Entity* start = holder_of(cast);
  if (!start || !start->is_parameter()) return false;
  return any_within(*cast.function, [&](const Node& part) {
    if (!part.is_element_access() || part.is_call() || !is_byte(part.type()) ||
        with_implicit(part).is_assigned())
      return false;
    return has(origins_of(*part.operand(), Reach::Function).holders, start) ||
           std::ranges::any_of(origins_of(*part.operand(), Reach::Function).objects, [&](const Node* words) {
             return holder_of(*words) && holder_of(*words) == with_casts(cast).receiver;
           });
  });
}

// `size -= 4` or `size / 4`, in a function that is given the `void*` and that size.
bool is_counted_in_bytes(const Node& cast) {
  const Entity* start = holder_of(cast);
  const long long width = size_of(pointee_of(cast.type()));
  return start && start->is_parameter() && start->sources.empty() &&
         any_within(*cast.function, [&](const Node& part) {
           const bool is_shift = part.is(CXBinaryOperator_Shr);
           if (!is_shift && !part.is(CXBinaryOperator_SubAssign) && !part.is(CXBinaryOperator_Div))
             return false;
           const Entity* size = holder_of(*part.children[0]);
           const long long step = part.children[1]->integer_value().value_or(0);
           return size && size->is_parameter() && is_integer(size->type()) &&
                  step == (is_shift ? std::countr_zero(static_cast<unsigned>(width)) : width);
         });
}

// `if (size < sizeof(struct header))`, in a function that is given bytes and their number.
bool is_measured_against(const Node& cast) {
  const Entity* bytes = holder_of(cast);
  return bytes && bytes->is_parameter() && any_within(*cast.function, [&](const Node& part) {
           if (!part.is(CXBinaryOperator_LT)) return false;
           const Entity* size = holder_of(*part.children[0]);
           return size && size->is_parameter() &&
                  without_casts(*part.children[1]).kind() == CXCursor_UnaryExpr &&
                  part.children[1]->integer_value() == size_of(pointee_of(cast.type()));
         });
}

// A block that is gathered from the caller's bytes.
bool is_filled_from_caller(const Buffers& buffers, const Origins& origins) {
  const auto is_callers_byte = [](const Node* value) {
    const Node& byte = without_casts(*value);
    return byte.is_element_access() && is_byte(byte.type()) &&
           crosses_interface(origins_of(*byte.operand(), Reach::Callers));
  };
  const auto is_gathered = [&](const Entity* holder) {
    return holder->is_local() && is_array(holder->type()) &&
           std::ranges::any_of(holder->element_sources, is_callers_byte);
  };
  return std::ranges::any_of(origins.holders, is_gathered) ||
         std::ranges::any_of(buffers.copies(), [&](const Copy& copy) {
           const Node& from = without_casts(*copy.from);
           return has(origins.holders, holder_of(*copy.to)) && is_byte(pointee_of(from.type())) &&
                  crosses_interface(origins_of(from, Reach::Callers));
         });
}

}  // namespace

bool crosses_interface(const Origins& origins) {
  return origins.is_from_outside && origins.objects.empty() &&
         std::ranges::any_of(origins.holders, is_byte_buffer);
}

bool reaches_caller(const Origins& origins) {
  return crosses_interface(origins) || std::ranges::any_of(origins.holders, is_returned_to_outside);
}

bool is_cast_of_data(const Node& cast) {
  const Node& bytes = without_casts(cast);
  if (bytes.is(CXBinaryOperator_Sub)) return false;
  const CXType type = pointee_of(cast.type());
  const CXType byte = pointee_of(bytes.type());
  const Entity* holder = holder_of(bytes);
  const bool is_constant = points_to_constant(bytes.type());
  const bool is_message =
      is_byte(byte) && holder && is_byte(pointee_of(holder->type())) && names_message(holder->name);
  const bool is_unsigned = is_byte(byte) && !is_plain_char(byte);
  if (is_record(type))
    return (is_byte(byte) && is_constant) || is_message || (is_unsigned && is_packed(type));
  return is_constant || (access_through(cast) && (is_unsigned || is_message));
}

bool is_word_of_format(const Buffers& buffers, const Node& cast) {
  const Node& bytes = without_casts(cast);
  const Node* access = access_through(cast);
  if (!access || !is_integer(pointee_of(cast.type())) || !takes_bytes(bytes)) return false;
  const Origins origins = origins_of(bytes, Reach::Callers);
  if (!origins.objects.empty() ||
      buffers.is_scratch(origins, access->is_assigned() ? Direction::Out : Direction::In))
    return false;
  const Node& place = bytes.is(CXUnaryOperator_AddrOf) ? without_implicit(*bytes.operand()) : bytes;
  const bool is_at_offset = (place.is(CXBinaryOperator_Add) || place.kind() == CXCursor_ArraySubscriptExpr) &&
                            place.children[1]->integer_value() > 0 &&
                            without_casts(*place.children[1]).kind() != CXCursor_UnaryExpr;
  return is_at_offset || buffers.has_format(bytes);
}

std::optional<Exposure> exposure_of(const Buffers& buffers, const Node& bytes, bool is_data) {
  const Origins origins = origins_of(bytes, Reach::Unit);
  if (buffers.is_received(origins)) return Exposure{};
  Exposure exposure{.is_suspected = buffers.is_scratch(origins, Direction::In)};
  if (buffers.holds_foreign_bytes(origins) || buffers.has_format(bytes)) return exposure;
  if (!origins.objects.empty()) return std::nullopt;
  if (!origins.is_from_outside)
    return is_filled_from_caller(buffers, origins) ? std::optional(exposure) : std::nullopt;
  const Strings keys = keys_of(origins);
  if (!crosses_interface(origins) || !is_data)
    return Exposure{{{keys, Trait::Foreign, Proviso::Back}}, !is_void(pointee_of(bytes.type())) || !is_data};
  // The callers in the build may all pass objects of their own.
  const auto is_passed_down = [](const Entity* holder) {
    return (holder->is_parameter() || holder->is_local()) && holder->definition &&
           takes_bytes(*holder->definition);
  };
  if (!keys.empty() && std::ranges::all_of(origins.holders, is_passed_down))
    exposure.provisos = {{keys, Trait::Untyped, Proviso::Back}};
  return exposure;
}

std::optional<Exposure> exposure_under(const Buffers& buffers, const Node& cast) {
  const Node& bytes = without_casts(cast);
  const CXType type = pointee_of(cast.type());
  const Origins origins = origins_of(bytes, Reach::Unit);
  const bool is_data = is_cast_of_data(cast);
  std::optional<Exposure> exposure = exposure_of(buffers, bytes, is_data);
  if (!is_void(pointee_of(bytes.type())) || buffers.has_channel(origins)) {
    const bool has_two_widths = access_through(cast) && is_data && is_integer(type) &&
                                buffers.is_taken_apart(origins) &&
                                !buffers.is_scratch(origins, Direction::In);
    return has_two_widths ? Exposure{} : exposure;
  }
  // A `void*` most often points to just what it is cast to.
  const bool is_run_of_words = is_data && is_integer(type) && is_walked(cast);
  if (is_run_of_words && (is_also_walked_in_bytes(cast) || is_counted_in_bytes(cast))) return Exposure{};
  if (points_to_constant(bytes.type()) && is_record(type) && is_measured_against(cast)) return Exposure{};
  if (exposure && !is_run_of_words && number_width(type) > 0) exposure->is_suspected = true;
  return exposure;
}

}  // namespace ldwhy::port
