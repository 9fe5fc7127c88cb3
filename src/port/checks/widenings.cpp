// Results that are widened to 64 bits only after they have lost the top 32.

#include <array>

#include "port/checks/narrow_long.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr long long kSectorBits = 9;
constexpr long long kLargeMultiplier = 1 << kSectorBits;

// `1000 * count`, `rows * columns`, `1UL << bit` or `sector << 9`, also as a part of a sum or a mask.
bool may_overflow(const Node& value) {
  const Node& bare = without_implicit(value);
  if (number_width(bare.type()) != 4 || bare.integer_value()) return false;
  const auto part_overflows = [](const Node* part) { return may_overflow(*part); };
  if (bare.is(CXBinaryOperator_Add)) return std::ranges::any_of(bare.children, part_overflows);
  if (bare.is(CXBinaryOperator_Sub) || bare.is(CXBinaryOperator_Div) || bare.is(CXUnaryOperator_Not))
    return may_overflow(*bare.children[0]);
  if (bare.is(CXBinaryOperator_Shl))
    return bare.children[1]->integer_value().value_or(kSectorBits) >= kSectorBits;
  const auto is_small = [](const Node* side) {
    return side->integer_value().value_or(kLargeMultiplier) < kLargeMultiplier;
  };
  return bare.is(CXBinaryOperator_Mul) && (std::ranges::none_of(bare.children, is_small) ||
                                           std::ranges::any_of(bare.children, part_overflows));
}

// `offset & ~mask` clears the top half too.
bool is_short_mask(const Node& value) {
  const Node* user = with_implicit(value).parent;
  return value.is(CXUnaryOperator_Not) && is_unsigned(value.type()) &&
         (user->is(CXBinaryOperator_And) || user->is(CXBinaryOperator_AndAssign) ||
          value.operand()->integer_value() == 0);
}

// `-2` or `-size`, as a size_t, is a large positive number once it is widened.
bool loses_sign(const Node& value) {
  const auto is_negative = [](const Node* side) {
    const Node& bare = without_implicit(*side);
    return bare.is(CXUnaryOperator_Minus) && bare.integer_value() != 0;
  };
  return is_unsigned(value.type()) &&
         (is_negative(&value) ||
          (value.kind() == CXCursor_ConditionalOperator && std::ranges::any_of(value.children, is_negative)));
}

// `ULONG_MAX`, where it stands for no value, and not for a limit.
bool is_all_ones(const Node& value) {
  const Node* user = with_implicit(value).parent;
  return is_long(value.type()) &&
         (value.integer_value() == UINT32_MAX ||
          (value.integer_value() == INT32_MAX && user->is_comparison())) &&
         !user->is_ordering() && !user->is(CXBinaryOperator_And);
}

// `int64_t change = after - before`
bool is_signed_difference(const Node& value) {
  return is_unsigned(value.type()) && value.is(CXBinaryOperator_Sub) && !value.children[0]->integer_value() &&
         !value.children[1]->integer_value() && plain(with_implicit(value).type()).kind == CXType_LongLong;
}

// `offset += size + delta`, where a negative delta has been made unsigned.
bool adds_delta(const Node& value) {
  const auto is_delta = [](const Node* side) {
    return is_typedef_of(without_implicit(*side).type(), "ssize_t ptrdiff_t") ||
           plain(without_implicit(*side).type()).kind == CXType_Long;
  };
  return is_unsigned(value.type()) && value.is(CXBinaryOperator_Add) &&
         std::ranges::any_of(value.children, is_delta);
}

void check_widening(Inspection& inspection, const Node& value) {
  constexpr std::array kShapes{may_overflow, is_short_mask,        loses_sign,
                               is_all_ones,  is_signed_difference, adds_delta};
  if (is_one_of(value.callee(), "atol strtol strtoul stol stoul lround lrint ftell")) {
    warn_of_width(inspection, value, fact::gives_long(value.callee()), remedy::parse_as_long_long());
  } else if (std::ranges::any_of(kShapes, [&](auto has_shape) { return has_shape(value); })) {
    warn_of_width(inspection, value, fact::is_computed_in(name_of(value.type())),
                  remedy::compute_in_64_bits());
  }
}

// A position that is wanted in 64 bits, and is held in a long on the way.
void check_position(Inspection& inspection, const Node& call) {
  const Entity* variable = with_casts(call).receiver;
  if (!variable || !variable->is_local() || !is_long(variable->type())) return;
  for (const Node* use : uses_after(*variable, with_casts(call))) {
    if (is_wide(with_casts(*use).type()) && with_casts(*use).receiver)
      return warn_of_width(inspection, call, fact::gives_long(call.callee()), remedy::parse_as_long_long(),
                           {use});
  }
}

// `(uint64_t)(rows * columns)`: the cast comes after the top has been lost.
void check_late_cast(Inspection& inspection, const Node& value) {
  const bool has_variables = value.children.size() == 2 && !value.children[0]->integer_value() &&
                             !value.children[1]->integer_value();
  const bool grows = value.is(CXBinaryOperator_Mul) || value.is(CXBinaryOperator_Shl);
  // A sum matters where it is held against a limit.
  const bool is_checked_sum =
      value.is(CXBinaryOperator_Add) && has_variables && with_casts(value).parent->is_comparison();
  if ((grows && !value.integer_value()) || is_checked_sum)
    warn_of_width(inspection, value, fact::is_computed_in(name_of(value.type())),
                  remedy::compute_in_64_bits());
}

}  // namespace

void check_widenings(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (clang_isExpression(node.kind()) == 0 || !is_integer(node.type()) || number_width(node.type()) != 4)
      continue;
    if (node.is_cast() && is_wide(node.operand()->type())) continue;
    if (node.callee() == "ftell") check_position(inspection, node);
    if (!node.is_implicit() && is_wide(with_implicit(node).type())) check_widening(inspection, node);
    if (!node.is_cast() && !is_wide(with_implicit(node).type()) && is_wide(with_casts(node).type()))
      check_late_cast(inspection, node);
  }
}

}  // namespace ldwhy::port
