// Plain char is signed on x86, and unsigned on every other target.

#include "port/checks/inspection.hpp"
#include "port/flow/chars.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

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
  const Node* joint = with_implicit(comparison).parent;
  if (!joint || (!joint->is(CXBinaryOperator_LAnd) && !joint->is(CXBinaryOperator_LOr))) return false;
  const CXBinaryOperatorKind operation = joint->binary_operator();
  while (with_implicit(*joint).parent && with_implicit(*joint).parent->is(operation))
    joint = with_implicit(*joint).parent;
  for (Nodes pending{joint}; !pending.empty();) {
    const Node& other = without_implicit(*pending.back());
    pending.pop_back();
    if (other.is(operation)) append(pending, other.children);
    if (&other != &comparison && other.is_ordering() &&
        (holder_of(*other.children[0]) == holder || holder_of(*other.children[1]) == holder))
      return true;
  }
  return false;
}

// An element of a string, or a variable that is given one.
bool is_from_text(const Node& character) {
  const Node& bare = without_implicit(character);
  const Entity* holder = holder_of(bare);
  if (bare.is_element_access()) return holder && !holder->is_field() && holder->element_sources.empty();
  return holder && holder->is_local() && std::ranges::any_of(holder->sources, [](const Node* source) {
           return without_implicit(*source).is_element_access() && is_plain_char(source->type());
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
  if (is_equality) {
    const bool is_high = (*constant >= -kFirstHighByte && *constant < 0) ||
                         (*constant >= kFirstHighByte && *constant < 2 * kFirstHighByte);
    return is_high ? constant : std::nullopt;
  }
  // `*text > 0` is true for the high bytes on the target only. For a count it means what it says.
  if (*constant == 0 && is_from_text(character)) return constant;
  // As `c < limit`. One that is true or false for every char of both signs tells nothing.
  const long long limit =
      *constant + (operation == CXBinaryOperator_LE || operation == CXBinaryOperator_GT ? 1 : 0);
  // `(unsigned)c < 128` is false for a high byte of either sign.
  if (is_unsigned(value.type()) && limit == kFirstHighByte) return std::nullopt;
  const bool tells =
      (limit > -kFirstHighByte && limit <= 0) || (limit >= kFirstHighByte && limit < 2 * kFirstHighByte);
  return tells ? constant : std::nullopt;
}

// `int c = *text; if (c < 0)`: where a wider variable that holds nothing but chars is tested for their sign.
const Node* test_of_carrier(const Node& value) {
  const Entity* carrier = value.receiver;
  const auto is_char = [](const Node* source) { return is_plain_char(without_implicit(*source).type()); };
  if (!carrier || !carrier->is_local() || !std::ranges::all_of(carrier->sources, is_char)) return nullptr;
  for (const Node* use : carrier->uses) {
    const Node& whole = with_implicit(*use);
    if (whole.parent->is_comparison() && telling_constant(whole, *use).value_or(1) <= 0) return &whole;
  }
  return nullptr;
}

// The declaration that would have to say `signed` or `unsigned`.
std::optional<Place> declaration_of(const Node& character) {
  const Node& bare = without_implicit(character);
  const Entity* holder = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
  if (!holder || bare.is_explicit_cast() || holder->is_system() || is_pointer(holder->type()) ||
      !is_plain_char(holder->is_function() ? clang_getCursorResultType(holder->cursor)
                                           : element_of(holder->type())))
    return std::nullopt;
  return holder->place();
}

// `typedef char int8;`
std::optional<Place> typedef_that_says_signed(CXType type) {
  for (const CXCursor& declaration : typedefs_of(type)) {
    const std::string name = text_of(clang_getCursorSpelling(declaration));
    const bool says_signed =
        (has_word(name, "8") && (has_word(name, "s i signed") || has_part(name, "int")) &&
         !has_part(name, "uint")) ||
        has_part(name, "sbyte schar") || (has_word(name, "int") && !has_word(name, "u unsigned"));
    const Place place = Place::of(clang_getCursorLocation(declaration));
    if (says_signed && !place.is_system) return place;
  }
  return std::nullopt;
}

// `(char)byte` and `*(char*)bytes`, as ways to extend the sign.
bool extends_sign(const Node& bare) {
  const Node& cast = bare.is_element_access() && !bare.is_call() ? without_implicit(*bare.operand()) : bare;
  if (!cast.is_explicit_cast()) return false;
  const auto narrowed = [&](const Node& node) {
    return &cast == &bare ? node.type() : pointee_of(node.type());
  };
  const CXType from = narrowed(without_casts(cast));
  if (is_byte(from)) return !is_plain_char(from);
  // Beside `(short)value` and `(int32_t)value` it is the smallest of the signed types.
  const Entity* holder = holder_of(cast);
  return holder && any_within(*bare.function, [&](const Node& other) {
           return other.is_explicit_cast() && holder_of(other) == holder &&
                  plain(narrowed(other)).kind == CXType_Short;
         });
}

// Whether `value` is an operand of arithmetic that has nothing to do with letters.
bool is_computed_with(const Node& value) {
  const Node& outer = *value.parent;
  const CXBinaryOperatorKind operation = outer.binary_operator();
  const bool computes = (operation >= CXBinaryOperator_Mul && operation <= CXBinaryOperator_Shl) ||
                        (operation >= CXBinaryOperator_MulAssign && operation <= CXBinaryOperator_SubAssign);
  if (!computes || is_byte(with_casts(outer).type()) || is_masked_later(value)) return false;
  const Node& other = without_casts(value.sibling());
  return other.kind() != CXCursor_CharacterLiteral && !is_plain_char(other.type()) &&
         (operation != CXBinaryOperator_Sub || !other.integer_value());
}

// What is done with the char would make no sense if it could not be negative.
bool is_meant_signed(const Node& value, const Node& bare) {
  if (value.parent->is(CXUnaryOperator_Minus) || (value.parent->callee() == "abs" && value.argument_index()))
    return true;
  if (!is_integer(value.type()) && plain(value.type()).kind != CXType_Enum) return bare.is_element_access();
  const auto is_stored_byte = [](const Node* source) {
    const Node& byte = without_casts(*source);
    return plain(byte.type()).kind == CXType_UChar && (byte.is_element_access() || byte.is_call());
  };
  const Entity* holder = holder_of(bare);
  const bool narrows = bare.is_explicit_cast() && !is_plain_char(without_casts(bare).type());
  if (narrows && holder && value.receiver == holder) return true;
  const bool is_sample = bare.is_element_access() && value.parent->is(CXBinaryOperator_Mul) &&
                         !bare.is_call() && without_implicit(*bare.operand()).is_explicit_cast();
  const bool is_offset = bare.is_name() && holder && std::ranges::any_of(holder->sources, is_stored_byte);
  return (narrows || is_sample || is_offset) && is_computed_with(value);
}

// It is added to something, or goes to a variable or parameter that is not named as a character.
bool is_kept_as_number(const Node& value) {
  if (is_computed_with(value)) return true;
  const std::optional<size_t> position = value.argument_index();
  const bool goes_to_project = position && value.parent->entity && !value.parent->entity->is_system();
  const std::string name = value.receiver    ? value.receiver->name
                           : goes_to_project ? parameter_name(*value.parent, *position)
                                             : "";
  return !name.empty() && !is_byte(value.type()) && !has_word(name, "c ch chr cc key code byte") &&
         !has_part(name, "char letter getc peek");
}

// It is compared for size with a number, or passed as one to another file.
bool is_ordered_or_lent(const Node& value, const Node& bare) {
  const Node& outer = *value.parent;
  if (value.argument_index())
    return outer.entity && !outer.entity->definition && !outer.entity->is_system() &&
           conversion_for(value) != 'c';
  if (!outer.is_ordering()) return false;
  const Node& other = without_casts(value.sibling());
  return other.kind() != CXCursor_CharacterLiteral && !is_plain_char(other.type()) &&
         !is_half_of_range_test(outer, holder_of(bare));
}

void check_widening(Inspection& inspection, const Node& character) {
  const Node& value = with_casts(character);
  if (!value.parent || number_width(value.type()) <= 1) return;
  const Node& bare = without_implicit(character);
  // `CHAR_MIN < 0` and `(char)-1 < 0` ask for the sign on purpose.
  if (value.parent->is_comparison() && !holder_of(bare) && bare.integer_value()) return;
  const Node* stored = high_value_in(bare);
  const std::optional<Place> misnomer = typedef_that_says_signed(bare.type());
  Warning warning{.cause = Cause::CharSignedness,
                  .message = fact::char_is_used_as_number(),
                  .remedies = {remedy::choose_char_by_use(), remedy::compile_with_signed_char()},
                  .evidence = {fact::char_range_differs(inspection.machine.name)},
                  .related = {stored},
                  .subject = misnomer ? misnomer : declaration_of(character),
                  .changes_subject = true};
  // A template that takes any integer type is written for either sign.
  warning.is_suspected = bare.is_name() && bare.type().kind == CXType_Unexposed && !misnomer;
  std::optional<long long> constant = telling_constant(value, character);
  if (const Node* test = constant ? nullptr : test_of_carrier(value)) {
    constant = test->sibling().integer_value();
    warning.related.push_back(test);
  }
  if (constant) {
    warning.message = fact::char_is_compared_with(std::to_string(*constant));
    warning.remedies[0] = *constant == -1 && !misnomer ? remedy::keep_in_int() : remedy::say_which_char();
    return inspection.warn(character, std::move(warning));
  }
  if (!stored && check_char_as_byte(inspection, character)) return;
  const bool is_negative = stored && literal_of(*stored).empty() && stored->integer_value().value_or(-1) < 0;
  if ((is_negative && is_ordered_or_lent(value, bare)) || (extends_sign(bare) && is_kept_as_number(value)) ||
      is_meant_signed(value, bare))
    return inspection.warn(character, std::move(warning));
  if (!is_used_as_number(value)) return;
  const bool is_passed = value.receiver && value.argument_index();
  if (!stored && !misnomer && (is_passed || !extends_sign(bare))) {
    const Entity* holder = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
    if (!holder || !warning.subject || key_of(*holder).empty()) return;
    warning.provisos = {{{key_of(*holder)}, Trait::Negative}};
  }
  inspection.warn(character, std::move(warning));
}

// Another file may be the one to compute with it.
void check_stored_value(Inspection& inspection, const Node& value) {
  const Entity& receiver = *value.receiver;
  const std::string key = receiver.is_parameter() || !is_plain_char(value.type()) ? "" : key_of(receiver);
  if (key.empty() || !high_value_in(value)) return;
  inspection.testimony.traits.emplace(key, Trait::Negative);
  // With no reader in sight, a bare negative number says enough of what the char is for.
  const auto is_written = [](const Node* use) { return with_implicit(*use).is_assigned(); };
  const Node& constant = without_implicit(value);
  if (!is_integer(constant.type()) || is_byte(constant.type()) || constant.integer_value().value_or(0) >= 0 ||
      is_pointer(receiver.type()) || (receiver.is_field() && is_array(receiver.type())) ||
      !std::ranges::all_of(receiver.uses, is_written))
    return;
  inspection.warn(value,
                  {.cause = Cause::CharSignedness,
                   .message = fact::char_is_given(std::to_string(constant.integer_value().value_or(0))),
                   .remedies = {remedy::say_which_char(), remedy::compile_with_signed_char()},
                   .evidence = {fact::char_range_differs(inspection.machine.name)},
                   .subject = receiver.place(),
                   .changes_subject = true});
}

}  // namespace

void check_char_sign(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  if (!unit.macro("__CHAR_UNSIGNED__") || unit.macro("LDWHY_CHAR_SIGN_IS_CHOSEN")) return;
  for (const Node& node : inspection.program.nodes()) {
    if (is_widened_char(node)) check_widening(inspection, node);
    if (node.receiver) check_stored_value(inspection, node);
  }
}

}  // namespace ldwhy::port
