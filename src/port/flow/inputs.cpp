#include "port/flow/inputs.hpp"

#include "port/flow/calls.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestCopy = 4;
constexpr int kMostSteps = 200;
// Each use would be searched for each of the others.
constexpr size_t kMostUses = 500;
constexpr std::string_view kReadingVerbs = "read parse decode load unpack fread sscanf fscanf";

// `read_u32(file)`, `ntohl(word)`, `strtoull(text, …)`
bool reads_number(const Node& call) {
  const std::string_view name = call.callee();
  if (is_one_of(name, "strtoll strtoull strtoimax strtoumax atoll stoll stoull ftello")) return true;
  const bool is_sized = has_word(name, "32 64 varint") || has_part(name, "int32 int64 long dword");
  return has_word(name, "htonl ntohl") ||
         (is_sized &&
          (names_conversion(name) || names_swap(name) || has_word(name, kReadingVerbs) ||
           (has_word(name, "get") && !call.arguments.empty() && takes_bytes(*call.arguments[0]))));
}

// `bytes[0] << 24 | …`
bool is_whole_word(const Node& value) {
  return (value.is(CXBinaryOperator_Or) || value.is(CXBinaryOperator_Add)) &&
         any_within(value, [](const Node& part) {
           return part.is(CXBinaryOperator_Shl) && is_byte(without_casts(*part.children[0]).type()) &&
                  part.children[1]->integer_value() >= 24;
         });
}

bool is_filled_by_reader(const Node* use) {
  const Node* pointer = lent_pointer(*use);
  return pointer && pointer->argument_index() && has_word(pointer->parent->callee(), kReadingVerbs) &&
         !has_word(pointer->parent->callee(), "bits");
}

// A comparison that has it alone on one side, or a division by it, as in `SIZE_MAX / count`.
bool tests_size(const Node* use) {
  const Node& whole = with_casts(*use);
  const Node& outer = *whole.parent;
  if (outer.is_ordering()) return whole.sibling().integer_value().value_or(2) > 1;
  const Node* above = with_casts(outer).parent;
  if (outer.is(CXBinaryOperator_Div) || (outer.is(CXBinaryOperator_NE) && !whole.sibling().integer_value()))
    return true;
  // A test in 64 bits does not wrap.
  if (outer.kind() == CXCursor_BinaryOperator && number_width(outer.type()) == 8 && above &&
      above->is_ordering())
    return true;
  return whole.argument_index() &&
         has_part(outer.callee(), "min check valid overflow fits clamp bound safe limit range");
}

const Node* input_of(const Node& value, const Node& site, int depth, int& steps_left) {
  const Node& bare = without_casts(value);
  if (depth > kDeepestCopy || --steps_left < 0 || number_width(bare.type()) < 4 || bare.integer_value())
    return nullptr;
  if (is_whole_word(bare) || (bare.is_call() && reads_number(bare))) return &bare;
  const auto first_among = [&](const Nodes& values) -> const Node* {
    for (const Node* one : values) {
      if (const Node* found = input_of(*one, site, depth + 1, steps_left)) return found;
    }
    return nullptr;
  };
  if (bare.is(CXBinaryOperator_Add) || bare.is(CXBinaryOperator_Mul)) return first_among(bare.children);
  const Entity* holder = bare.is_name() ? bare.entity : nullptr;
  if (!holder || holder->uses.size() > kMostUses || std::ranges::any_of(holder->uses, [&](const Node* use) {
        return !use->is_within(site) && tests_size(use) &&
               (holder->is_field() || use->position < bare.position);
      }))
    return nullptr;
  if (holder->name == "st_size" || std::ranges::any_of(holder->uses, is_filled_by_reader)) return &bare;
  return first_among(sources_before(bare));
}

}  // namespace

const Node* unchecked_input_of(const Node& value) {
  int steps_left = kMostSteps;
  return input_of(value, value, 0, steps_left);
}

}  // namespace ldwhy::port
