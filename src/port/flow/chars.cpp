#include "port/flow/chars.hpp"

#include <set>

#include "port/syntax/names.hpp"
#include "port/syntax/printf.hpp"

namespace ldwhy::port {
namespace {

bool has_high_escape(std::string_view literal) {
  for (size_t at = literal.find('\\'); at != std::string_view::npos; at = literal.find('\\', at + 2)) {
    if (literal[at + 1] == '2' || literal[at + 1] == '3') return true;
  }
  return false;
}

// A difference, a negation, or a copy of what is signed.
bool may_be_negative(const Node& value) {
  const Node& bare = without_casts(value);
  if (bare.is(CXUnaryOperator_Minus)) return true;
  if (bare.is(CXBinaryOperator_SubAssign)) {
    const Entity* total = holder_of(*bare.children[0]);
    const auto is_zero = [](const Node* start) { return start->integer_value() == 0; };
    return total && !is_pointer(bare.type()) && !bare.children[1]->integer_value() &&
           !is_plain_char(without_casts(*bare.children[1]).type()) &&
           std::ranges::any_of(total->sources, is_zero);
  }
  if (!is_plain_char(with_casts(bare).type())) return false;
  if (plain(bare.type()).kind == CXType_Float || plain(bare.type()).kind == CXType_Double) return true;
  const bool is_difference = bare.is(CXBinaryOperator_Sub) && !bare.children[0]->integer_value() &&
                             !bare.children[1]->integer_value() && !is_pointer(bare.children[0]->type());
  return is_difference || plain(without_implicit(value).type()).kind == CXType_SChar ||
         is_one_of(bare.callee(), "strcmp strncmp strcasecmp memcmp compare");
}

// What `value` is chosen from or grows by, or what its variable is given.
Nodes inputs_of(const Node& bare, std::set<const Entity*>& seen) {
  if (bare.callee() == "vector" && bare.arguments.size() >= 2 && bare.arguments[1]->integer_value())
    return {bare.arguments[1]};
  if (bare.is(CXBinaryOperator_AddAssign) && !bare.children[1]->integer_value()) return {bare.children[1]};
  if (bare.kind() == CXCursor_ConditionalOperator && bare.children.size() == 3)
    return {bare.children[1], bare.children[2]};
  const Entity* entity = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
  if (!entity || !seen.insert(entity).second) return {};
  if (number_width(bare.type()) > 0 && !is_plain_char(bare.type()) && !entity->is_local()) return {};
  Nodes inputs = entity->sources;
  append(inputs, entity->element_sources);
  for (const Node* use : is_array(entity->type()) ? entity->uses : Nodes()) {
    const Node& call = *with_casts(*use).parent;
    if (call.callee() == "memset" && call.arguments.size() == 3 &&
        call.arguments[1]->integer_value().value_or(0) < 0)
      inputs.push_back(call.arguments[1]);
  }
  return inputs;
}

const Node* high_value_in(const Node& value, std::set<const Entity*>& seen) {
  const Node& bare = without_casts(value);
  if (has_high_escape(literal_of(bare))) return &bare;
  if (const auto constant =
          bare.is_name() && is_plain_char(bare.type()) ? std::nullopt : bare.integer_value())
    return *constant < 0 || *constant >= kFirstHighByte ? &bare : nullptr;
  if (may_be_negative(value)) return &bare;
  for (const Node* input : inputs_of(bare, seen)) {
    if (const Node* found = high_value_in(*input, seen)) return found;
  }
  return nullptr;
}

bool is_used_as_number(const Node& value, std::set<const Entity*>& seen) {
  if (!value.parent || number_width(value.type()) <= 1) return false;
  const Node& outer = *value.parent;
  if (value.argument_index() && !value.receiver) {
    if (contains(outer.callee(), "printf")) return has(std::string_view("diuxX"), conversion_for(value));
    return is_one_of(outer.callee(), "operator<< to_string abs");
  }
  const CXBinaryOperatorKind operation = outer.binary_operator();
  if (operation >= CXBinaryOperator_MulAssign && operation <= CXBinaryOperator_OrAssign) {
    return number_width(outer.type()) > 1 && operation != CXBinaryOperator_AndAssign;
  }
  if (outer.is_comparison()) {
    // Against another char both sides change alike; against a letter, a high byte is out of range either way.
    const Node& other = without_casts(value.sibling());
    return !is_plain_char(other.type()) && other.kind() != CXCursor_CharacterLiteral &&
           !other.integer_value();
  }
  const bool computes = (operation >= CXBinaryOperator_Mul && operation <= CXBinaryOperator_Shr) ||
                        operation == CXBinaryOperator_Or || operation == CXBinaryOperator_Xor ||
                        outer.is(CXUnaryOperator_Minus);
  const bool scales = operation >= CXBinaryOperator_Mul && operation <= CXBinaryOperator_Rem;
  // `c - '0'` is for digits.
  if (computes && outer.children.size() == 2 &&
      without_casts(value.sibling()).kind() == CXCursor_CharacterLiteral)
    return false;
  // `(c + 256) % 256`
  if (operation == CXBinaryOperator_Add && value.sibling().integer_value() == 2 * kFirstHighByte)
    return false;
  if (computes) return scales || is_pointer(outer.type()) || is_used_as_number(with_casts(outer), seen);
  if (outer.kind() == CXCursor_ArraySubscriptExpr) return true;
  if (outer.kind() == CXCursor_ConditionalOperator && outer.condition() != &value)
    return is_used_as_number(with_casts(outer), seen);
  if (!value.receiver) return false;
  // An int that only carries a character on is no different.
  const Entity& receiver = *value.receiver;
  if (!receiver.is_local() && !receiver.is_parameter()) return true;
  // Whoever tests the high bits has seen to the sign.
  const auto tests_high_bits = [](const Node* use) {
    const Node& whole = with_casts(*use);
    return whole.parent->is(CXBinaryOperator_And) && whole.parent->parent->condition() == whole.parent &&
           (whole.sibling().integer_value().value_or(0) & kFirstHighByte) != 0;
  };
  const bool is_bare = is_plain_char(without_casts(value).type());
  if (!seen.insert(&receiver).second || (is_bare && std::ranges::any_of(receiver.uses, tests_high_bits)))
    return false;
  return std::ranges::any_of(receiver.uses, [&](const Node* use) {
    const Node& whole = with_casts(*use);
    if (whole.parent->is_comparison() && whole.sibling().integer_value() <= 0)
      return whole.sibling().integer_value().has_value();
    return !whole.is_assigned() &&
           (whole.receiver ? whole.receiver->is_function() : is_used_as_number(whole, seen));
  });
}

}  // namespace

const Node* high_value_in(const Node& character) {
  std::set<const Entity*> seen;
  return high_value_in(character, seen);
}

bool is_used_as_number(const Node& value) {
  std::set<const Entity*> seen;
  return is_used_as_number(value, seen);
}

bool is_masked_later(const Node& value) {
  for (const Node* node = &value; node->parent; node = &with_casts(*node->parent)) {
    if (node->parent->is(CXBinaryOperator_And) || is_byte(node->type())) return true;
    if (node->receiver || node->parent->binary_operator() == CXBinaryOperator_Invalid) break;
  }
  return false;
}

char conversion_for(const Node& argument) {
  const Nodes& arguments = argument.parent->arguments;
  const auto pattern =
      std::ranges::find_if(arguments, [](const Node* node) { return !literal_of(*node).empty(); });
  if (pattern == arguments.end()) return 0;
  const Strings codes = printf_codes(literal_of(**pattern));
  const auto position = static_cast<size_t>(std::ranges::find(arguments, &argument) - pattern - 1);
  if (position >= codes.size()) return 0;
  return contains(codes[position], "hh") ? 'c' : codes[position].back();
}

}  // namespace ldwhy::port
