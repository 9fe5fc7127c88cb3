// Numbers from outside that size_t and long have room for on x86-64, whatever they are.

#include "port/checks/narrow_long.hpp"
#include "port/flow/inputs.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

bool is_allocation_size(const Node& value) {
  const Node& whole = with_casts(value);
  return (whole.argument_index() && (has_part(whole.parent->callee(), "alloc") ||
                                     is_one_of(whole.parent->callee(), "resize reserve mmap"))) ||
         whole.parent->kind() == CXCursor_CXXNewExpr;
}

// `at + size > end`, as against the end of a loop.
bool is_range_test(const Node& value) {
  const Node& whole = with_casts(value);
  const Node* test =
      whole.parent->is(CXBinaryOperator_Assign) ? with_casts(*whole.parent).parent : whole.parent;
  if (!test->is_ordering()) return false;
  const Node* statement = test;
  while (statement->parent && clang_isExpression(statement->kind()) != 0) statement = statement->parent;
  return statement->kind() == CXCursor_IfStmt || statement->kind() == CXCursor_ReturnStmt;
}

// Where `value`, or the variable that takes it, serves as a size to allocate or in a test of a range.
const Node* use_as_size(const Node& value) {
  const Node* whole = &with_casts(value);
  while (whole->parent->is(CXBinaryOperator_Add) || whole->parent->is(CXBinaryOperator_Mul))
    whole = &with_casts(*whole->parent);
  if (is_allocation_size(*whole) || is_range_test(*whole)) return whole;
  const Entity* variable = whole->receiver;
  if (!variable || !variable->is_local() || !is_plain_variable(*variable)) return nullptr;
  const Nodes uses = uses_after(*variable, *whole);
  // `if (end < start)` is the test for a sum that has wrapped.
  const auto tests_wrap = [&](const Node* use) {
    const Node& side = with_casts(*use);
    const Entity* other = side.parent->is_ordering() ? holder_of(side.sibling()) : nullptr;
    return side.parent->is(CXBinaryOperator_Div) ||
           (other && any_within(*whole, [&](const Node& part) { return part.entity == other; }));
  };
  if (std::ranges::any_of(uses, tests_wrap)) return nullptr;
  const auto found = std::ranges::find_if(
      uses, [](const Node* use) { return is_allocation_size(*use) || is_range_test(*use); });
  return found == uses.end() ? nullptr : *found;
}

void check_cut(Inspection& inspection, const Node& cast) {
  const Node& whole = with_casts(cast);
  // A cast may well be meant, unless it decides how much room there is.
  const bool matters = cast.is_implicit() && &with_implicit(cast) == &whole
                           ? whole.receiver || whole.argument_index()
                           : use_as_size(cast) != nullptr;
  if (!matters || is_typedef_of(cast.type(), "time_t")) return;
  if (const Node* input = unchecked_input_of(*cast.operand()); input && number_width(input->type()) == 8) {
    warn_of_width(inspection, cast,
                  fact::is_cut_to(name_of(without_implicit(*cast.operand()).type()), name_of(cast.type())),
                  remedy::refuse_what_does_not_fit(), {input});
  }
}

void check_wrap(Inspection& inspection, const Node& result) {
  const Node* use = use_as_size(result);
  const CXType wanted = with_casts(result).type();
  if (!use || (with_casts(result).is_explicit_cast() && plain(wanted).kind == CXType_Int)) return;
  for (const Node* side : result.children) {
    // One that is as wide as the result on every machine can wrap on x86-64 too.
    const Node& operand = without_casts(*side);
    const bool is_pointer_sized = is_long(operand.type()) || is_typedef_of(operand.type(), "size_t");
    if (operand.kind() == CXCursor_BinaryOperator && !operand.is(CXBinaryOperator_Or)) continue;
    const Node* input = unchecked_input_of(operand);
    if (!input || number_width(input->type()) != 4 || (is_pointer_sized && input == &operand)) continue;
    return warn_of_width(inspection, result,
                         fact::input_wraps(is_pointer(result.type()) ? "a pointer" : name_of(result.type())),
                         remedy::test_in_64_bits(), {use, input});
  }
}

// `long count = read_u32(file)` is negative for half of all words.
void check_sign(Inspection& inspection, const Node& cast) {
  const Node& word = without_casts(cast);
  const Entity* variable = with_casts(cast).receiver;
  if (plain(word.type()).kind != CXType_UInt || is_typedef_of(word.type(), "size_t uintptr_t") || !variable ||
      !is_plain_variable(*variable))
    return;
  const Node* input = has_part(word.callee(), "rand hash crc") ? &word : unchecked_input_of(word);
  if (!input) return;
  for (const Node* use : uses_after(*variable, with_casts(cast))) {
    const Node& whole = with_implicit(*use);
    const Node& outer = *whole.parent;
    if (outer.is_ordering() && whole.sibling().integer_value() == 0) return;
    const bool needs_sign = !is_unsigned(whole.type()) &&
                            (outer.is_ordering() || outer.is(CXBinaryOperator_Div) ||
                             outer.is(CXBinaryOperator_Rem) || number_width(with_casts(*use).type()) == 8);
    if (needs_sign)
      return warn_of_width(inspection, cast, fact::turns_negative(name_of(word.type()), name_of(cast.type())),
                           remedy::keep_in_64_bits(), {use, variable->definition});
  }
}

// `read(…) < count`, with a count of uint32_t: -1 is the lesser only where long is the wider type.
void check_comparison(Inspection& inspection, const Node& side) {
  const Node& number = without_implicit(side);
  const Node& other = without_implicit(side.sibling());
  if (plain(other.type()).kind != CXType_UInt || is_typedef_of(other.type(), "size_t") ||
      (plain(number.type()).kind != CXType_Long && !is_typedef_of(number.type(), "ssize_t")))
    return;
  const auto may_fail = [](const Node* value) {
    const Node& bare = without_implicit(*value);
    return bare.is_call() && bare.entity && bare.entity->is_system() &&
           has_part(bare.callee(), "read write recv send tell seek");
  };
  const auto tests_failure = [](const Node* use) {
    const Node& whole = with_implicit(*use);
    return whole.parent->is_comparison() && whole.sibling().integer_value().value_or(2) <= 1;
  };
  const bool is_variable = number.is_name() && number.entity && is_plain_variable(*number.entity);
  if (is_variable ? std::ranges::any_of(sources_before(number), may_fail) &&
                        std::ranges::none_of(number.entity->uses, tests_failure)
                  : may_fail(&number))
    warn_of_width(inspection, side, fact::is_compared_as_unsigned(name_of(number.type())),
                  remedy::test_for_negative());
}

}  // namespace

void check_input_sizes(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (clang_isExpression(node.kind()) == 0 || !node.parent) continue;
    if (node.parent->is_ordering() && number_width(node.type()) == 4) check_comparison(inspection, node);
    const bool computes = node.is(CXBinaryOperator_Add) || node.is(CXBinaryOperator_Mul);
    if ((!computes && !node.is_cast()) || size_of(node.type()) != 4) continue;
    if (computes) check_wrap(inspection, node);
    if (computes || !is_integer(node.type()) || !is_integer(node.operand()->type())) continue;
    if (number_width(node.operand()->type()) == 8) check_cut(inspection, node);
    if (plain(node.type()).kind == CXType_Long && plain(node.operand()->type()).kind == CXType_UInt)
      check_sign(inspection, node);
  }
}

}  // namespace ldwhy::port
