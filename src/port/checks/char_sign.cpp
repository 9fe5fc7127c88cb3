// Plain char is signed on x86, and unsigned on every other target.

#include <set>

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr long long kFirstHighByte = 128;
constexpr std::string_view kSignedResults = "strcmp strncmp strcasecmp memcmp compare";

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
    const bool orders =
        other.is_comparison() && !other.is(CXBinaryOperator_EQ) && !other.is(CXBinaryOperator_NE);
    if (&other != &comparison && orders &&
        (holder_of(*other.children[0]) == holder || holder_of(*other.children[1]) == holder))
      return true;
  }
  return false;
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
                             !bare.children[0]->integer_value() && !bare.children[1]->integer_value() &&
                             !is_pointer(bare.children[0]->type());
  const bool is_signed_byte =
      plain(without_implicit(value).type()).kind == CXType_SChar && is_plain_char(value.type());
  if (bare.is(CXUnaryOperator_Minus) || is_difference || is_signed_byte) return &bare;
  if (is_one_of(bare.callee(), kSignedResults) && is_plain_char(value.type())) return &bare;
  if (bare.callee() == "vector" && bare.arguments.size() >= 2 && bare.arguments[1]->integer_value())
    return high_constant_in(*bare.arguments[1], seen);
  if (bare.is(CXBinaryOperator_AddAssign) && !bare.children[1]->integer_value())
    return high_constant_in(*bare.children[1], seen);
  if (bare.is(CXBinaryOperator_SubAssign) && !bare.children[1]->integer_value() && !is_pointer(bare.type()) &&
      !is_plain_char(without_casts(*bare.children[1]).type()) && holder_of(*bare.children[0]) &&
      holder_of(*bare.children[0])->sources.size() > 1 &&
      std::ranges::any_of(holder_of(*bare.children[0])->sources,
                          [](const Node* start) { return start->integer_value() == 0; }))
    return &bare;
  if (bare.kind() == CXCursor_ConditionalOperator && bare.children.size() == 3) {
    const Node* first = high_constant_in(*bare.children[1], seen);
    return first ? first : high_constant_in(*bare.children[2], seen);
  }
  const Entity* entity = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
  if (!entity || !seen.insert(entity).second) return nullptr;
  if (number_width(bare.type()) > 0 && !is_plain_char(bare.type()) && !entity->is_local()) return nullptr;
  for (const Node* use : is_array(entity->type()) ? entity->uses : Nodes()) {
    const Node& call = *with_casts(*use).parent;
    if (call.callee() == "memset" && call.arguments.size() == 3 &&
        call.arguments[1]->integer_value().value_or(0) < 0)
      return call.arguments[1];
  }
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
  const bool scales = operation >= CXBinaryOperator_Mul && operation <= CXBinaryOperator_Rem;
  // `c - '0'` is for digits.
  if (computes && outer.children.size() == 2 &&
      without_casts(value.sibling()).kind() == CXCursor_CharacterLiteral)
    return false;
  if (computes) return scales || is_pointer(outer.type()) || is_used_as_number(with_casts(outer), seen);
  if (outer.kind() == CXCursor_ArraySubscriptExpr) return true;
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
  // `*text > 0` is true for the high bytes on the target only. For a count it means what it says.
  const bool tests_sign =
      *constant == 0 && (operation == CXBinaryOperator_LT || operation == CXBinaryOperator_GE ||
                         (!is_equality && is_from_text(character)));
  if (is_equality)
    return tests_sign || (*constant >= -kFirstHighByte && *constant < 0) ||
                   (*constant >= kFirstHighByte && *constant < 2 * kFirstHighByte)
               ? constant
               : std::nullopt;
  // As `c < limit`. One that is true or false for every char of both signs tells nothing.
  const long long limit =
      *constant + (operation == CXBinaryOperator_LE || operation == CXBinaryOperator_GT ? 1 : 0);
  const bool tells =
      (limit > -kFirstHighByte && limit <= 0) || (limit >= kFirstHighByte && limit < 2 * kFirstHighByte);
  return tests_sign || tells ? constant : std::nullopt;
}

// `int c = *text; if (c < 0)`: where a wider variable that holds nothing but chars is tested for their sign.
const Node* test_of_carrier(const Node& value) {
  const Entity* carrier = value.receiver;
  const auto is_char = [](const Node* source) { return is_plain_char(without_implicit(*source).type()); };
  if (!carrier || !carrier->is_local() || !std::ranges::all_of(carrier->sources, is_char)) return nullptr;
  for (const Node* use : carrier->uses) {
    const Node& whole = with_implicit(*use);
    if (whole.parent->is_comparison() && telling_constant(whole, *use) <= 0 && telling_constant(whole, *use))
      return &whole;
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
  return Place::of(clang_getCursorLocation(holder->cursor));
}

// `typedef char int8;`
std::optional<Place> typedef_that_says_signed(CXType type) {
  for (const CXCursor& declaration : typedefs_of(type)) {
    const std::string name = text_of(clang_getCursorSpelling(declaration));
    const bool says_signed =
        (has_word(name, "8") && (has_word(name, "s i signed") || has_part(name, "int")) &&
         !has_part(name, "uint")) ||
        has_part(name, "sbyte schar");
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

// Whether the expression that `value` is part of is cut down again, by a mask or a cast to one byte.
bool is_masked_later(const Node& value) {
  for (const Node* node = &value; node->parent && !node->receiver; node = &with_casts(*node->parent)) {
    if (node->parent->is(CXBinaryOperator_And) || is_byte(node->type())) return true;
    if (node->parent->binary_operator() == CXBinaryOperator_Invalid) break;
  }
  return false;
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

// `bytes[1] << 8 | bytes[0]`: on x86 the sign of one byte runs over those above it.
bool is_part_of_word(const Node& value, const Node& bare) {
  const auto is_byte_shift = [](const Node& node) {
    const long long count = node.is(CXBinaryOperator_Shl) ? node.children[1]->integer_value().value_or(0) : 0;
    return count > 0 && count % 8 == 0;
  };
  const Node* outer = value.parent;
  if (!bare.is_element_access() || is_masked_later(value)) return false;

  if (is_byte_shift(*outer)) {
    // At the top of the word there is nothing to run over.
    return outer->children[0] == &value &&
           outer->children[1]->integer_value() < 8 * number_width(outer->type()) - 8;
  }
  return (outer->is(CXBinaryOperator_Or) || outer->is(CXBinaryOperator_Add)) &&
         any_within(value.sibling(), is_byte_shift);
}

// A tag such as "RIFF", or other text, has no high bytes.
bool is_ascii(const Origins& origins) {
  const auto is_literal = [](const Node* other) { return !literal_of(*other).empty(); };
  const auto says_text = [](const Entity* holder) {
    return has_word(holder->name, "tag fourcc magic id str string text name") ||
           has_part(holder->name, "fourcc");
  };
  return (!origins.others.empty() && std::ranges::all_of(origins.others, is_literal)) ||
         (!origins.holders.empty() && says_text(origins.holders[0]));
}

// `hash = hash * 33 + *text`, `hash ^= *text`
bool is_hashed(const Node& value, const Node& bare) {
  const Node& outer = *value.parent;
  const Entity* function = value.function->entity;
  const bool mixes = outer.is(CXBinaryOperator_XorAssign) || outer.is(CXBinaryOperator_Xor) ||
                     outer.is(CXBinaryOperator_AddAssign) || outer.is(CXBinaryOperator_Add);
  return mixes && bare.is_element_access() && !is_masked_later(value) && number_width(outer.type()) > 1 &&
         function && (names_digest(function->name) || has_part(function->name, "hash fnv murmur djb"));
}

void check_widening(Inspection& inspection, const Node& character) {
  const Node& value = with_casts(character);
  if (!value.parent || number_width(value.type()) <= 1) return;
  const Node& bare = without_implicit(character);
  // `CHAR_MIN < 0` and `(char)-1 < 0` ask for the sign on purpose.
  if (value.parent->is_comparison() && !holder_of(bare) && bare.integer_value()) return;
  std::set<const Entity*> seen;
  const Node* stored = high_constant_in(bare, seen);
  const std::optional<Place> misnomer = typedef_that_says_signed(bare.type());
  Warning warning{.cause = Cause::CharSignedness,
                  .message = fact::char_is_used_as_number(),
                  .remedies = {remedy::choose_char_by_use(), remedy::compile_with_signed_char()},
                  .evidence = {fact::char_range_differs(inspection.machine.name)},
                  .related = {stored},
                  .subject = misnomer ? misnomer : declaration_of(character),
                  .changes_subject = true};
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
  const bool is_hash = is_hashed(value, bare);
  if (!stored && (is_hash || is_part_of_word(value, bare))) {
    // Text is mostly ASCII, and the hash of a table never leaves the process.
    const Origins origins = origins_of(*bare.operand(), Reach::Unit);
    const auto is_untyped = [](const Entity* holder) { return is_void(pointee_of(holder->type())); };
    const bool is_binary =
        inspection.buffers.is_received(origins) || std::ranges::any_of(origins.holders, is_untyped);
    warning.is_suspected =
        is_hash
            ? !names_digest(value.function->entity->name) && !is_binary
            : !is_binary &&
                  (is_ascii(origins) ||
                   std::ranges::any_of(
                       inspection.program.unit().text(value.place().file).names_around(value.place().offset),
                       [](std::string_view name) { return has_part(name, "tag fourcc"); }));
    warning.message = fact::bytes_are_widened_as_char();
    warning.remedies[0] = remedy::take_as_unsigned_char();
    if (const Entity* bytes = holder_of(bare))
      warning.subject = Place::of(clang_getCursorLocation(bytes->cursor));
    warning.changes_subject = false;
    return inspection.warn(character, std::move(warning));
  }
  std::set<const Entity*> carriers;
  const bool is_passed = value.receiver && value.argument_index();
  const bool is_negative = stored && literal_of(*stored).empty() && stored->integer_value().value_or(-1) < 0;
  const Entity* callee = value.argument_index() ? value.parent->entity : nullptr;
  const bool is_lent = callee && !callee->definition && !callee->is_system() && conversion_for(value) != 'c';
  const bool is_ordered = value.parent->is_comparison() && !value.parent->is(CXBinaryOperator_EQ) &&
                          !value.parent->is(CXBinaryOperator_NE) &&
                          bare.kind() != CXCursor_CharacterLiteral &&
                          without_casts(value.sibling()).kind() != CXCursor_CharacterLiteral &&
                          !is_plain_char(without_casts(value.sibling()).type()) &&
                          !is_half_of_range_test(*value.parent, holder_of(bare));
  if ((is_negative && (is_lent || is_ordered)) || is_meant_signed(value, bare))
    return inspection.warn(character, std::move(warning));
  if (!is_used_as_number(value, carriers)) return;
  if (!stored && !misnomer && (is_passed || !extends_sign(bare))) {
    const Entity* holder = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
    if (!holder || !warning.subject || key_of(*holder).empty()) return;
    warning.provisos = {{{key_of(*holder)}, Trait::Negative}};
  }
  inspection.warn(character, std::move(warning));
}

// Another file may be the one to compute with it.
void add_testimony(Inspection& inspection, const Node& value) {
  const Entity& receiver = *value.receiver;
  const std::string key = receiver.is_parameter() || !is_plain_char(value.type()) ? "" : key_of(receiver);
  std::set<const Entity*> seen;
  if (key.empty() || !high_constant_in(value, seen)) return;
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
                   .subject = Place::of(clang_getCursorLocation(receiver.cursor)),
                   .changes_subject = true});
}

}  // namespace

void check_char_sign(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  if (!unit.macro("__CHAR_UNSIGNED__") || unit.macro("LDWHY_CHAR_SIGN_IS_CHOSEN")) return;
  for (const Node& node : inspection.program.nodes()) {
    if (is_widened_char(node)) check_widening(inspection, node);
    if (node.receiver) add_testimony(inspection, node);
  }
}

}  // namespace ldwhy::port
