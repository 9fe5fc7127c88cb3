// Arithmetic that needs the 64 bits that long, size_t and time_t have on x86-64.

#include <bit>

#include "port/checks/narrow_long.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr long long kMillisecondsPerSecond = 1000;
constexpr long long kLargeFactor = 1000000;
constexpr long long kSectorBits = 9;
constexpr long long kLargeMultiplier = 1 << kSectorBits;
constexpr std::string_view kTimeTypes = "time_t __time_t";

bool is_wide(CXType type) { return is_integer(type) && number_width(type) == 8; }

// Whether the source of a 64-bit value shows that it needs more than 32.
const Node* large_source(const Node& value, const WalkMemo<const Node*>& known = {}, int depth = 0) {
  const Node& bare = without_implicit(value);
  if (const auto constant = bare.integer_value())
    return *constant > UINT32_MAX || *constant < INT32_MIN ? &bare : nullptr;
  if (bare.is(CXBinaryOperator_Shl) && bare.children[1]->integer_value() >= 32) return &bare;
  if (depth == 3) return nullptr;
  const auto first_among = [&](const Nodes& inputs) -> const Node* {
    for (const Node* input : inputs) {
      if (const Node* found = large_source(*input, known, depth + 1)) return found;
    }
    return nullptr;
  };
  if (bare.is(CXBinaryOperator_Or) || bare.is(CXBinaryOperator_Add) || bare.is(CXBinaryOperator_Mul))
    return first_among(bare.children);
  if ((!bare.is_name() && !bare.is_call()) || !bare.entity) return nullptr;
  return known.get(*bare.entity, depth, [&] { return first_among(bare.entity->sources); });
}

// Whether its function holds what `value` names against some limit.
bool is_bounded(const Node& value) {
  const Entity* holder = holder_of(value);
  return holder && std::ranges::any_of(holder->uses, [&](const Node* use) {
           const Node& whole = with_casts(*use);
           return use->function == value.function && whole.parent->is_ordering() &&
                  whole.sibling().integer_value() != 0;
         });
}

// Where the variable that takes `value` passes it on in 64 bits, so that it was only in the way.
const Node* widened_again(const Node& value) {
  const Entity* variable = value.receiver;
  const Node& bare = without_implicit(value);
  const bool is_reduced = bare.is(CXBinaryOperator_Rem) || bare.is(CXBinaryOperator_And) ||
                          bare.is(CXBinaryOperator_Shr) || bare.is(CXBinaryOperator_Sub) ||
                          bare.kind() == CXCursor_ConditionalOperator;
  if (!variable || !variable->is_local() || is_reduced || is_bounded(bare)) return nullptr;
  for (const Node* use : uses_after(*variable, value)) {
    const Node& whole = with_implicit(*use);
    if (is_wide(whole.type()) && (whole.receiver || whole.argument_index())) return use;
  }
  return nullptr;
}

void check_narrowing(Inspection& inspection, const Node& cast) {
  const Node& value = *cast.operand();
  const Node& whole = with_implicit(cast);
  if (cast.is_implicit() && value.integer_value() && !without_implicit(value).is_name())
    return;  // The compiler warns of these.
  const std::string_view callee = whole.argument_index() ? whole.parent->callee() : "";
  const bool has_wide_twin = is_one_of(
      callee, "labs ffsl __builtin_clzl __builtin_ctzl __builtin_popcountl __builtin_ffsl __builtin_parityl");
  const Node* large = large_source(value);
  // Whoever writes `long` for a 64-bit number expects it to fit, unless the number has just been made small.
  const Node& bare = without_implicit(value);
  const bool is_time = has_part(bare.callee(), "time clock now") ||
                       is_one_of(bare.callee(), "lseek ftello strtoll strtoull atoll");
  const bool is_kept = whole.argument_index()
                           ? is_typedef_of(cast.type(), kTimeTypes) ||
                                 is_one_of(callee, "fseek fseeko lseek pread pwrite ftruncate")
                           : whole.receiver != nullptr;
  const bool is_trusting =
      cast.is_implicit() && is_long(cast.type()) && !bare.integer_value() && is_kept &&
      (bare.is_name() || is_time || bare.is(CXBinaryOperator_Mul) || bare.is(CXBinaryOperator_Shl));
  const Node* widened = cast.is_implicit() && !bare.integer_value() ? widened_again(whole) : nullptr;
  if (!has_wide_twin && !large && !is_trusting && !widened) return;
  warn_of_width(inspection, cast,
                fact::is_cut_to(name_of(without_implicit(value).type()), name_of(cast.type())),
                has_wide_twin ? remedy::call_wide_twin_of(callee) : remedy::keep_in_64_bits(),
                {large, widened, widened ? whole.receiver->definition : nullptr});
}

bool is_unsigned(CXType type) { return plain(type).kind == CXType_UInt || plain(type).kind == CXType_ULong; }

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

// The result is widened to 64 bits, but only after it has lost the top 32.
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

// `(long)width * height`: the cast is there to make room, and makes none.
void check_idle_cast(Inspection& inspection, const Node& product) {
  if (product.children[0]->integer_value() || product.children[1]->integer_value()) return;
  const auto is_idle = [](const Node* side) {
    const Node& cast = without_implicit(*side);
    const CXType from = without_casts(cast).type();
    return cast.is_explicit_cast() && is_long(cast.type()) && number_width(from) == 4 && !is_long(from) &&
           is_integer(from) && !is_typedef_of(from, "size_t ssize_t ptrdiff_t");
  };
  // Only a result that is held against a limit is expected to be large.
  if (with_casts(product).parent->is_ordering() && std::ranges::any_of(product.children, is_idle))
    warn_of_width(inspection, product, fact::is_computed_in(name_of(product.type())),
                  remedy::compute_in_64_bits());
}

// `uint32_t colour = strtol(text, 0, 16)` stops at 0x7fffffff.
void check_parsed_word(Inspection& inspection, const Node& call) {
  const CXType wanted = with_casts(call).type();
  if (call.arguments.size() == 3 && call.arguments[2]->integer_value() == 16 &&
      plain(wanted).kind == CXType_UInt && !is_typedef_of(wanted, "size_t"))
    warn_of_width(inspection, call, fact::gives_long(call.callee()), remedy::parse_as_long_long());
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

// `count > (size_t)remaining`: a limit of 64 bits is cut before it is tested.
void check_narrowed_bound(Inspection& inspection, const Node& cast) {
  const Node* test = with_implicit(cast).parent;
  const Node& value = without_implicit(*cast.operand());
  if (!test->is_ordering() || !holder_of(value)) return;
  warn_of_width(inspection, cast, fact::is_cut_to(name_of(value.type()), name_of(cast.type())),
                remedy::compute_in_64_bits());
}

// `at + size > end`, with a size of 64 bits, wraps around the address space.
void check_bound(Inspection& inspection, const Node& sum) {
  const Node* user = with_implicit(sum).parent;
  if (!user || !user->is_comparison() || !is_wide(sum.children[1]->type()) ||
      sum.children[1]->integer_value())
    return;
  warn_of_width(inspection, sum, fact::is_cut_to(name_of(sum.children[1]->type()), "a pointer"),
                remedy::compare_with_rest());
}

// `size * 1024 * 1024` gives `size`, and multiplies `factor` by the rest.
const Node& without_constant_factors(const Node& product, long long& factor) {
  const Node& bare = without_implicit(product);
  if (!bare.is(CXBinaryOperator_Mul) || factor > INT32_MAX) return bare;
  for (const Node* side : bare.children) {
    const auto constant = side->integer_value();
    if (!constant || *constant <= 0 || *constant > UINT32_MAX) continue;
    factor *= *constant;
    return without_constant_factors(side->sibling(), factor);
  }
  return bare;
}

void check_arithmetic(Inspection& inspection, const Node& node) {
  const auto left = node.children[0]->integer_value();
  const auto right = node.children[1]->integer_value();
  if (left && right) {
    // Unsigned arithmetic wraps without a warning. A mask such as `~0UL << 4` is meant to.
    long long exact = 0;
    const bool is_shift = node.is(CXBinaryOperator_Shl);
    if (*left < 0 || *left > INT32_MAX || (is_shift && (*right < 0 || *right >= 32))) return;
    if (__builtin_mul_overflow(*left, is_shift ? 1LL << *right : *right, &exact) || exact <= UINT32_MAX)
      return;
    warn_of_width(inspection, node, fact::constant_does_not_fit(exact, name_of(node.type())),
                  remedy::widen_constant());
    return;
  }
  if (!is_long(node.type()) && !is_typedef_of(without_implicit(*node.children[0]).type(), "size_t") &&
      !is_typedef_of(node.type(), "size_t"))
    return;
  const bool is_of_gigabytes = node.is(CXBinaryOperator_Shl) && right == 30 && holder_of(*node.children[0]) &&
                               !with_casts(node).parent->is(CXBinaryOperator_Or);
  long long factor = is_of_gigabytes ? 1LL << 30 : 1;
  const Node& other = without_constant_factors(node, factor);
  // Any other factor than a unit's is that of a hash, which is meant to wrap.
  if (factor % 100 != 0 && factor % 1024 != 0) return;
  const bool is_time = other.is_name() ? is_typedef_of(other.type(), kTimeTypes) : other.callee() == "time";
  if ((is_time && factor >= kMillisecondsPerSecond) || factor >= kLargeFactor * kMillisecondsPerSecond) {
    warn_of_width(inspection, node, fact::product_overflows(name_of(other.type()), factor),
                  remedy::cast_before_multiplying());
  }
}

// The N of `for (…; count < N; …)`, or 0.
long long loop_bound_of(const Entity& count, const Node& site) {
  for (const Node* use : count.uses) {
    const Node& whole = with_implicit(*use);
    const Node* loop = whole.parent->parent;
    if (whole.parent->is(CXBinaryOperator_LT) && loop->kind() == CXCursor_ForStmt && site.is_within(*loop))
      return whole.sibling().integer_value().value_or(0);
  }
  return 0;
}

// The variable that takes the count of a shift to 32 or more: `bit`, `8 * byte` or `bit % 64`. Else null.
const Entity* large_count_in(const Node& count) {
  const Node& bare = without_casts(count);
  if (count.integer_value()) return nullptr;
  if (bare.is(CXBinaryOperator_Rem) || bare.is(CXBinaryOperator_And)) {
    const bool is_of_64 = bare.children[1]->integer_value() == (bare.is(CXBinaryOperator_Rem) ? 64 : 63);
    return is_of_64 ? holder_of(*bare.children[0]) : nullptr;
  }
  long long factor = 1;
  const Entity* variable = holder_of(without_constant_factors(bare, factor));
  if (!variable) return nullptr;
  const auto is_large = [&](long long value) {
    return value > 0 && value < 64 && value * factor >= 32 && value * factor < 64;
  };
  const auto is_large_source = [&](const Node* source) {
    return is_large(source->integer_value().value_or(0));
  };
  return is_large(loop_bound_of(*variable, count) - 1) ||
                 std::ranges::any_of(variable->sources, is_large_source)
             ? variable
             : nullptr;
}

void check_shift_count(Inspection& inspection, const Node& shift) {
  const Entity* count = large_count_in(*shift.children[1]);
  if (!count) return;
  if (is_under_condition(shift, [&](const Node& condition) {
        return any_within(condition, [&](const Node& part) { return part.entity == count; });
      }))
    return;
  warn_of_width(inspection, shift, fact::is_shifted_too_far(name_of(shift.type()), count->name),
                remedy::shift_in_64_bits());
}

// `(long)(seconds * 1e9)`
void check_scaled_real(Inspection& inspection, const Node& cast) {
  const Node& product = without_implicit(*cast.operand());
  const auto is_billion = [&](const Node* side) {
    return is_one_of(inspection.first_word_of(*side), "1e9 1E9 1.0e9 1e+9 1000000000.0 1000000000");
  };
  // The fraction of a second fits.
  if (product.is(CXBinaryOperator_Mul) && std::ranges::any_of(product.children, is_billion) &&
      std::ranges::any_of(product.children,
                          [](const Node* side) {
                            return holder_of(*side) && !has_part(holder_of(*side)->name, "frac rem");
                          }) &&
      !(with_casts(cast).receiver && has_part(with_casts(cast).receiver->name, "nsec")))
    warn_of_width(inspection, cast, fact::is_cut_to(name_of(product.type()), name_of(cast.type())),
                  remedy::keep_in_64_bits());
}

// glibc reads these macros once, in its first header.
void check_late_switches(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  for (const auto& [wish, effect] :
       {std::pair("_FILE_OFFSET_BITS", "__USE_FILE_OFFSET64"), {"_TIME_BITS", "__USE_TIME_BITS64"}}) {
    const std::optional<Macro> macro = unit.macro(wish);
    if (!macro || !macro->place.file || macro->body != Strings{"64"} || unit.macro(effect) ||
        !unit.macro("_FEATURES_H"))
      continue;
    const auto header = std::ranges::find(unit.inclusions(), macro->place.file, &Inclusion::file);
    const bool is_included = header != unit.inclusions().end() && !header->through.empty();
    inspection.warn_at(is_included ? header->through.back() : macro->place,
                       {.cause = Cause::TypeWidth,
                        .message = fact::is_defined_too_late(wish),
                        .remedies = {remedy::define_on_command_line(wish)},
                        .evidence = {fact::long_is_narrower(inspection.machine.name)}});
  }
}

}  // namespace

void check_long_width(Inspection& inspection) {
  check_late_switches(inspection);
  for (const Node& node : inspection.program.nodes()) {
    if (node.is_explicit_cast() && is_pointer(node.type()) && size_of(node.type()) == 4) {
      const Node& number = without_casts(node);
      if (is_wide(number.type()) && large_source(number))
        warn_of_width(inspection, node, fact::number_is_kept_in_pointer(), remedy::pass_address());
    }
    if (node.is(CXBinaryOperator_Add) && is_pointer(node.type()) && size_of(node.type()) == 4)
      check_bound(inspection, node);
    if (clang_isExpression(node.kind()) == 0 || !is_integer(node.type()) || number_width(node.type()) != 4)
      continue;
    const bool is_shift = node.is(CXBinaryOperator_Shl) || node.is(CXBinaryOperator_Shr);
    if (node.is_cast() && is_long(node.type()) && !is_integer(node.operand()->type()))
      check_scaled_real(inspection, node);
    // size_t is unsigned int here, so only the other machine tells it from a real one.
    if (node.is_cast() && is_wide(node.operand()->type())) {
      if (node.is_implicit() || is_long(node.type())) check_narrowing(inspection, node);
      if (node.is_explicit_cast()) check_narrowed_bound(inspection, node);
      continue;
    }
    if (node.is(CXBinaryOperator_Mul) || node.is(CXBinaryOperator_Shl)) check_arithmetic(inspection, node);
    if (node.is(CXBinaryOperator_Mul)) check_idle_cast(inspection, node);
    const auto is_time = [](const Node* side) {
      return is_typedef_of(without_implicit(*side).type(), kTimeTypes);
    };
    const Node* user = with_implicit(node).parent;
    if (node.is(CXBinaryOperator_Add) && std::ranges::all_of(node.children, is_time) && user &&
        user->is(CXBinaryOperator_Div))
      warn_of_width(inspection, node, fact::product_overflows("time_t", 2),
                    remedy::cast_before_multiplying());
    if (is_shift) check_shift_count(inspection, node);
    if (node.callee() == "strtol") check_parsed_word(inspection, node);
    if (!node.is_implicit() && is_wide(with_implicit(node).type())) check_widening(inspection, node);
    if (!node.is_cast() && !is_wide(with_implicit(node).type()) && is_wide(with_casts(node).type()))
      check_late_cast(inspection, node);
  }
}

}  // namespace ldwhy::port
