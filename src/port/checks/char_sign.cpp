// Plain char is signed on x86, and unsigned on every other target.

#include <set>

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr long long kFirstHighByte = 128;

bool is_widened_char(const Node& node) {
  const Node* outer = node.parent;
  return outer && outer->is_cast() && is_plain_char(node.type()) && number_width(outer->type()) > 1;
}

// The operator with the char on its left.
CXBinaryOperatorKind as_seen_from(const Node& operand) {
  const CXBinaryOperatorKind written = operand.parent->binary_operator();
  if (operand.parent->children[0] == &operand) return written;
  switch (written) {
    case CXBinaryOperator_LT: return CXBinaryOperator_GT;
    case CXBinaryOperator_GT: return CXBinaryOperator_LT;
    case CXBinaryOperator_LE: return CXBinaryOperator_GE;
    case CXBinaryOperator_GE: return CXBinaryOperator_LE;
    default: return written;
  }
}

// `c < 0 || c > 127` and `c >= 0 && c < size` mean the same with either sign.
bool is_half_of_range_test(const Node& comparison, const Entity* holder) {
  const auto is_logical = [](const Node* node) {
    return node && (node->is(CXBinaryOperator_LAnd) || node->is(CXBinaryOperator_LOr));
  };
  const Node* whole = &comparison;
  while (is_logical(with_implicit(*whole).parent)) whole = with_implicit(*whole).parent;
  return any_within(*whole, [&](const Node& other) {
    const bool orders =
        other.is_comparison() && !other.is(CXBinaryOperator_EQ) && !other.is(CXBinaryOperator_NE);
    return &other != &comparison && orders &&
           (holder_of(*other.children[0]) == holder || holder_of(*other.children[1]) == holder);
  });
}

// Where a constant that does not fit in seven bits enters what `value` reads.
const Node* high_constant_in(const Node& value, std::set<const Entity*>& seen) {
  const Node& bare = without_casts(value);
  const std::string literal = literal_of(bare);
  for (size_t at = literal.find('\\'); at != std::string::npos; at = literal.find('\\', at + 2)) {
    if (literal[at + 1] == '2' || literal[at + 1] == '3') return &bare;
  }
  if (const auto constant =
          bare.is_name() && is_plain_char(bare.type()) ? std::nullopt : bare.integer_value()) {
    return *constant < 0 || *constant >= kFirstHighByte ? &bare : nullptr;
  }
  const bool is_difference = bare.is(CXBinaryOperator_Sub) && is_plain_char(with_casts(bare).type()) &&
                             !bare.children[0]->integer_value() && !bare.children[1]->integer_value();
  if (bare.is(CXUnaryOperator_Minus) || is_difference) return &bare;
  if (bare.kind() == CXCursor_ConditionalOperator && bare.children.size() == 3) {
    const Node* first = high_constant_in(*bare.children[1], seen);
    return first ? first : high_constant_in(*bare.children[2], seen);
  }
  const Entity* entity = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
  if (!entity || !seen.insert(entity).second) return nullptr;
  if (number_width(bare.type()) > 0 && !is_plain_char(bare.type()) && !entity->is_local()) return nullptr;
  for (const Nodes* sources : {&entity->sources, &entity->element_sources}) {
    for (const Node* source : *sources) {
      if (const Node* found = high_constant_in(*source, seen)) return found;
    }
  }
  return nullptr;
}

// The conversion that a printf format gives to `argument`.
char conversion_for(const Node& argument) {
  const Nodes& arguments = argument.parent->arguments;
  const auto pattern =
      std::ranges::find_if(arguments, [](const Node* node) { return !literal_of(*node).empty(); });
  if (pattern == arguments.end()) return 0;
  const std::string text = replace_all(literal_of(**pattern), "%%", "");
  auto position = pattern;
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
    const size_t end = text.find_first_not_of("0123456789.-+ #*lhzjt", at + 1);
    const std::string_view modifiers = std::string_view(text).substr(at, end - at);
    position += std::min(1 + std::ranges::count(modifiers, '*'), arguments.end() - position);
    if (position == arguments.end()) break;
    if (*position == &argument) return contains(modifiers, "hh") ? 'c' : text[end];
  }
  return 0;
}

// Whether more than the low eight bits of the widened `value` count.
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
  if (computes) return is_pointer(outer.type()) || is_used_as_number(with_casts(outer), seen);
  if (outer.kind() == CXCursor_ArraySubscriptExpr) return true;
  if (!value.receiver) return false;
  // An int that only carries a character on is no different.
  const Entity& receiver = *value.receiver;
  if (!receiver.is_local() && !receiver.is_parameter()) return true;
  if (!seen.insert(&receiver).second) return false;
  return std::ranges::any_of(receiver.uses, [&](const Node* use) {
    const Node& whole = with_casts(*use);
    if (whole.parent->is_comparison() && whole.sibling().integer_value() <= 0)
      return whole.sibling().integer_value().has_value();
    return !whole.is_assigned() &&
           (whole.receiver ? whole.receiver->is_function() : is_used_as_number(whole, seen));
  });
}

// The constant that a comparison or a case label holds the char against, if the sign decides the outcome.
std::optional<long long> telling_constant(const Node& value, const Node& character) {
  if (value.parent->kind() == CXCursor_SwitchStmt) {
    std::optional<long long> label;
    any_within(*value.parent->children.back(), [&](const Node& node) {
      const auto constant =
          node.kind() == CXCursor_CaseStmt ? node.children[0]->integer_value() : std::nullopt;
      const Node* owner = &node;
      while (constant && owner->kind() != CXCursor_SwitchStmt) owner = owner->parent;
      if (constant && *constant < 0 && owner == value.parent) label = constant;
      return label.has_value();
    });
    return label;
  }
  if (!value.parent->is_comparison()) return std::nullopt;
  const Node& other = without_implicit(value.sibling());
  const auto constant = other.integer_value();
  if (!constant || is_plain_char(other.type()) || other.kind() == CXCursor_CharacterLiteral)
    return std::nullopt;
  const CXBinaryOperatorKind operation = as_seen_from(value);
  const bool is_equality = operation == CXBinaryOperator_EQ || operation == CXBinaryOperator_NE;
  if (!is_equality && is_half_of_range_test(*value.parent, holder_of(character))) return std::nullopt;
  const bool tests_sign =
      *constant == 0 && (operation == CXBinaryOperator_LT || operation == CXBinaryOperator_GE);
  const bool is_high = (*constant >= kFirstHighByte && *constant < 2 * kFirstHighByte) ||
                       (*constant == kFirstHighByte - 1 && operation == CXBinaryOperator_GT);
  return (*constant < 0 && *constant >= -kFirstHighByte) || tests_sign || is_high ? constant : std::nullopt;
}

void check_widening(Inspection& inspection, const Node& character) {
  const Node& value = with_casts(character);
  if (!value.parent || number_width(value.type()) <= 1) return;
  const Node& bare = without_implicit(character);
  // `CHAR_MIN < 0` and `(char)-1 < 0` ask for the sign on purpose.
  if (value.parent->is_comparison() && !holder_of(bare) && bare.integer_value()) return;
  std::set<const Entity*> seen;
  const Node* stored = high_constant_in(bare, seen);
  const Fact ranges = fact::char_range_differs(inspection.machine.name);
  const Remedy flag = remedy::compile_with_signed_char();
  if (const auto constant = telling_constant(value, character)) {
    const Entity* holder = holder_of(bare);
    const Remedy edit = *constant == -1 ? remedy::keep_in_int() : remedy::say_which_char();
    inspection.warn(character, {Cause::CharSignedness,
                                fact::char_is_compared_with(std::to_string(*constant)),
                                {edit, flag},
                                {ranges},
                                {stored, holder && holder->is_local() ? holder->definition : nullptr}});
    return;
  }
  // `(char)byte` as a way to extend the sign.
  const bool is_sign_extension = bare.is_explicit_cast() && !is_plain_char(without_casts(bare).type()) &&
                                 is_byte(without_casts(bare).type()) &&
                                 !(value.receiver && value.receiver->is_parameter());
  std::set<const Entity*> carriers;
  if ((!stored && !is_sign_extension) || !is_used_as_number(value, carriers)) return;
  inspection.warn(character, {Cause::CharSignedness,
                              fact::char_is_used_as_number(),
                              {remedy::choose_char_by_use(), flag},
                              {ranges},
                              {stored, holder_of(bare) ? holder_of(bare)->definition : nullptr}});
}

}  // namespace

void check_char_sign(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  if (!unit.macro("__CHAR_UNSIGNED__") || unit.macro("LDWHY_CHAR_SIGN_IS_CHOSEN")) return;
  for (const Node& node : inspection.program.nodes()) {
    if (is_widened_char(node)) check_widening(inspection, node);
  }
}

}  // namespace ldwhy::port
