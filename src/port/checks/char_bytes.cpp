// Bytes that are taken through plain char into a word or a hash, where x86 extends their sign.

#include "port/checks/inspection.hpp"
#include "port/flow/chars.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// `bytes[1] << 8 | bytes[0]`: on x86 the sign of one byte runs over those above it.
bool is_part_of_word(const Node& value, const Node& bare) {
  const auto moves_up = [](const Node& node) { return is_byte_shift(node, CXBinaryOperator_Shl); };
  const Node* outer = value.parent;
  if (!bare.is_element_access() || is_masked_later(value)) return false;
  if (moves_up(*outer)) {
    // At the top of the word there is nothing to run over.
    return outer->children[0] == &value &&
           outer->children[1]->integer_value() < 8 * number_width(outer->type()) - 8;
  }
  return (outer->is(CXBinaryOperator_Or) || outer->is(CXBinaryOperator_Add)) &&
         any_within(value.sibling(), moves_up);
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

// `tag = line[1] << 8 | line[2]`
bool is_kept_as_tag(const Node& value) {
  const Node* whole = &value;
  while (!whole->receiver && whole->parent->kind() == CXCursor_BinaryOperator)
    whole = &with_casts(*whole->parent);
  return whole->receiver && has_word(whole->receiver->name, "tag fourcc magic");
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

// A checksum, or a hash of any bytes that other files or programs can call.
bool is_public_hash(const Entity& function) {
  const auto is_length = [](const Node* child) {
    return child->kind() == CXCursor_ParmDecl && has_part(child->entity->name, "len size");
  };
  return names_digest(function.name) || (clang_getCursorLinkage(function.cursor) == CXLinkage_External &&
                                         std::ranges::any_of(function.definition->children, is_length));
}

}  // namespace

bool check_char_as_byte(Inspection& inspection, const Node& character) {
  const Node& value = with_casts(character);
  const Node& bare = without_implicit(character);
  const bool is_hash = is_hashed(value, bare);
  if (!is_hash && !is_part_of_word(value, bare)) return false;
  const Origins origins = origins_of(*bare.operand(), Reach::Unit);
  const auto is_untyped = [](const Entity* holder) { return is_void(pointee_of(holder->type())); };
  const bool is_binary =
      inspection.buffers.is_received(origins) || std::ranges::any_of(origins.holders, is_untyped);
  const auto makes_tag = [](std::string_view name) { return has_part(name, "tag fourcc"); };
  const Place place = value.place();
  const Entity* function = value.function->entity;
  // Text is mostly ASCII, and the hash of a table never leaves the process.
  const bool is_harmless =
      is_hash || (function && function->is_function() && has_part(function->name, "hash"))
          ? !is_public_hash(*value.function->entity)
          : is_ascii(origins) || is_kept_as_tag(value) ||
                std::ranges::any_of(inspection.program.unit().text(place.file).names_around(place.offset),
                                    makes_tag);
  Warning warning{.cause = Cause::CharSignedness,
                  .message = fact::bytes_are_widened_as_char(),
                  .remedies = {remedy::take_as_unsigned_char(), remedy::compile_with_signed_char()},
                  .evidence = {fact::char_range_differs(inspection.machine.name)},
                  .is_suspected = is_harmless && !is_binary};
  if (const Entity* bytes = holder_of(bare)) warning.subject = bytes->place();
  inspection.warn(character, std::move(warning));
  return true;
}

}  // namespace ldwhy::port
