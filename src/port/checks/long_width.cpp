// Arithmetic that needs the 64 bits that long, size_t and time_t have on x86-64.

#include <bit>

#include "port/checks/narrow_long.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr long long kMillisecondsPerSecond = 1000;
constexpr long long kLargeFactor = 1000000;
constexpr std::string_view kTimeTypes = "time_t __time_t";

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

// The blocks of a disk, or the pages of the memory.
bool counts_room(const Node* side) {
  const Entity* field = holder_of(*side);
  return field && field->is_system() && is_one_of(field->name, "f_blocks f_bfree f_bavail totalram freeram");
}

// `(ptrdiff_t)UINT32_MAX` is -1.
void check_limit(Inspection& inspection, const Node& cast) {
  const Node& limit = without_casts(cast);
  if (!is_unsigned(cast.type()) && limit.integer_value() > INT32_MAX &&
      with_implicit(cast).parent->is_ordering())
    warn_of_width(inspection, cast,
                  fact::constant_does_not_fit(limit.integer_value().value_or(0), name_of(cast.type())),
                  remedy::keep_in_64_bits());
}

// In `(long)width * height`, the cast is there to make room, and makes none.
void check_product(Inspection& inspection, const Node& product) {
  if (product.children[0]->integer_value() || product.children[1]->integer_value()) return;
  const auto is_idle = [](const Node* side) {
    const Node& cast = without_implicit(*side);
    const CXType from = without_casts(cast).type();
    return cast.is_explicit_cast() && is_long(cast.type()) && number_width(from) == 4 && !is_long(from) &&
           is_integer(from) && !is_typedef_of(from, "size_t ssize_t ptrdiff_t");
  };
  // Only a result that is held against a limit is expected to be large.
  if (std::ranges::any_of(product.children, counts_room) ||
      (with_casts(product).parent->is_ordering() && std::ranges::any_of(product.children, is_idle)))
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
    if (node.is(CXBinaryOperator_Mul)) check_product(inspection, node);
    if (node.is_explicit_cast()) check_limit(inspection, node);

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
  }
}

}  // namespace ldwhy::port
