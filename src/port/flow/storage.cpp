#include "port/flow/storage.hpp"

#include "port/flow/incoming.hpp"
#include "port/flow/origins.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {

bool is_allocation(const Node& cast) {
  const Node& bytes = without_casts(cast);
  return bytes.is_call() && !bytes.is_element_access() && !bytes.callee().starts_with("mmap") &&
         !points_to_constant(bytes.type());
}

bool is_header_before(const Node& cast) {
  const Node& bytes = without_casts(cast);
  const auto measures = [](const Node& part) {
    return part.kind() == CXCursor_UnaryExpr || part.kind() == CXCursor_MemberRef;
  };
  const bool is_struct = is_record(pointee_of(cast.type()));
  if (bytes.is(CXBinaryOperator_Sub)) return is_struct || any_within(*bytes.children[1], measures);
  const Node& whole = with_casts(cast);
  if (!whole.parent || whole.parent->children.size() != 2 || whole.parent->children[0] != &whole)
    return false;
  return whole.parent->is(CXBinaryOperator_Sub) ||
         (whole.parent->is_element_access() && whole.sibling().integer_value().value_or(0) < 0);
}

bool is_handed_out(const Node& cast) {
  const Entity* taker = with_casts(cast).receiver;
  const Entity* room = holder_of(cast);
  const bool is_of_numbers = number_width(pointee_of(cast.type())) > 0;
  if (taker && taker->is_field() && is_of_numbers) return true;
  if (!taker || !room || room->is_parameter()) return false;
  const auto takes_piece = [](const Node* use) {
    return points_to_object(with_casts(*use)) && with_casts(*use).receiver;
  };
  const bool is_carved = is_of_numbers && room->is_local() && !points_to_constant(room->type()) &&
                         !with_casts(cast).argument_index() &&
                         std::ranges::count_if(room->uses, takes_piece) > 1;
  const auto is_returned = [](const Node* use) {
    return with_casts(*use).receiver && with_casts(*use).receiver->is_function();
  };
  return is_carved || taker->is_function() ||
         (taker->is_local() && std::ranges::any_of(taker->uses, is_returned));
}

bool is_one_of_several_types(const Node& cast) {
  const Entity* holder = holder_of(cast);
  const long long width = size_of(pointee_of(cast.type()));
  const auto has_other_width = [&](const Node& part) {
    return part.is_element_access() && holder_of(part) == holder && size_of(part.type()) != width;
  };
  for (const Node* inner = &cast; holder && inner->parent; inner = inner->parent) {
    const Node* condition = inner->parent->condition();
    if (!condition || condition == inner) continue;
    const bool is_of_length = any_within(*condition, [&](const Node& part) {
      if (!part.entity) return false;
      const bool is_bounded =
          !condition->is(CXBinaryOperator_EQ) && inner->parent->kind() != CXCursor_SwitchStmt;
      return part.entity == holder || has_part(part.entity->name, "len left remain avail") ||
             (is_bounded && has_word(part.entity->name, "size count n"));
    });
    const auto is_rival = [&](const Node* branch) {
      const bool is_switch = inner->parent->kind() == CXCursor_SwitchStmt;
      return (is_switch || branch != inner) && any_within(*branch, has_other_width);
    };
    if (!is_of_length && std::ranges::any_of(inner->parent->children, is_rival)) return true;
  }
  return false;
}

bool is_view_of_bytes(const Node& pointer, int depth) {
  const Entity* holder = holder_of(pointer);
  if (!holder || !holder->is_local() || !is_pointer(holder->type()) || depth == 3) return false;
  return std::ranges::any_of(holder->sources, [&](const Node* source) {
    const Node& bare = without_casts(*source);
    return points_to_object(bare) ? is_view_of_bytes(bare, depth + 1) : holder_of(bare) != nullptr;
  });
}

bool is_used_as_declared(const Entity* holder) {
  if (!holder) return false;
  const auto is_indexed = [](const Node* use) {
    const Node* outer = with_implicit(*use).parent;
    if (!outer || !outer->is_element_access() || number_width(outer->type()) == 0) return false;
    const Node& element = with_implicit(*outer);
    return !element.parent->is(CXUnaryOperator_AddrOf) && element.parent->kind() != CXCursor_UnaryExpr &&
           !(element.is_assigned() && is_symmetric(element.sibling()));
  };
  return std::ranges::any_of(holder->uses, is_indexed) ||
         std::ranges::any_of(holder->element_sources, [&](const Node* value) {
           const CXType element =
               element_of(is_pointer(holder->type()) ? pointee_of(holder->type()) : holder->type());
           return !is_symmetric(*value) &&
                  (number_width(element) == 0 || number_width(value->type()) == number_width(element));
         });
}

}  // namespace ldwhy::port
