#include "port/flow/conversions.hpp"

#include "port/flow/calls.hpp"
#include "port/flow/chars.hpp"
#include "port/flow/incoming.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestCopy = 3;
// `read_le32(fd)` takes a number and gives one, but not the same.
constexpr std::string_view kAccessWords = "read get load peek fetch write put store set is skip parse emit";

Conversion::Way way_named_by(std::string_view name) {
  if (has_part(name, "hton htole htobe cputo hostto nativeto cpu2 tole tobe tolittle tobig"))
    return Conversion::FromHost;
  return has_part(name, "toh tocpu 2cpu tonative fromle frombe fromlittle frombig") ? Conversion::ToHost
                                                                                    : Conversion::Either;
}

bool moves_bytes(const Node& result, const Node& operand) {
  return any_within(result, [&](const Node& part) {
    return !part.is_within(operand) &&
           (names_swap(part.callee()) ||
            (part.is(CXBinaryOperator_Shl) && (operand.integer_value() || !part.integer_value())));
  });
}

// Its body, as the target compiles it, reverses bytes with no test at run time.
bool swaps_here(const Entity& function, int depth = 0) {
  const auto is_open = [](const Node& test) { return !test.integer_value(); };
  return function.is_function() && function.definition && depth < kDeepestCopy &&
         any_within(
             *function.definition,
             [&](const Node& part) {
               const bool swaps =
                   names_swap(part.callee()) && !(part.entity->definition && !part.entity->is_system());
               return (swaps || part.is(CXBinaryOperator_Shl) ||
                       (part.is_call() && part.entity && swaps_here(*part.entity, depth + 1))) &&
                      !is_dead(part) && !is_under_condition(part, is_open);
             });
}

bool is_arithmetic(CXBinaryOperatorKind operation) {
  return (operation >= CXBinaryOperator_Mul && operation <= CXBinaryOperator_Shr) ||
         (operation >= CXBinaryOperator_MulAssign && operation <= CXBinaryOperator_ShrAssign);
}

// Such a function has no use for a number in any order but the machine's.
bool counts_with(const Entity& function) {
  return function.is_system() &&
         (has_part(function.name, "alloc printf seek") ||
          is_one_of(function.name, "memcpy memmove memcmp fread fwrite read write resize reserve min max"));
}

}  // namespace

long long stored_width(const Node& node) {
  const bool is_field = node.kind() == CXCursor_MemberRefExpr && node.entity && node.entity->is_field() &&
                        clang_Cursor_isBitField(node.entity->cursor) == 0;
  return (is_field || node.is_element_access()) && is_integer(node.type()) ? number_width(node.type()) : 0;
}

const Node* destination_of(const Conversion& conversion) {
  const Node& whole = with_casts(*conversion.result);
  const CXBinaryOperatorKind operation = whole.parent->binary_operator();
  const bool assigns = operation == CXBinaryOperator_Assign ||
                       (operation >= CXBinaryOperator_AndAssign && operation <= CXBinaryOperator_OrAssign);
  const bool is_stored = assigns && whole.parent->children[1] == &whole;
  return is_stored ? &without_implicit(whole.sibling()) : nullptr;
}

bool is_in_place(const Conversion& conversion) {
  const Node* destination = destination_of(conversion);
  return destination && holder_of(*destination) && holder_of(*destination) == holder_of(*conversion.operand);
}

Conversions::Conversions(const Program& program, const OrderTests& tests, const Machine& machine)
    : program_(program), tests_(tests) {
  if (!machine.is_big_endian) return;
  for (const Node& node : program.nodes()) {
    if (clang_isExpression(node.kind()) == 0 || !node.parent) continue;
    if (!node.is_implicit() && number_width(node.type()) > 0) add_macro_use(node);
    if (node.is_call() && node.entity && node.arguments.size() == 1) add_call(node);
  }
}

// libclang shows a macro's expansion only, so its argument is found by the tokens around it.
void Conversions::add_macro_use(const Node& operand) {
  const Place place = operand.place();
  // Only in a macro does clang tell the place of the text from that of the expansion.
  unsigned expanded_at = 0;
  clang_getExpansionLocation(clang_getCursorLocation(operand.cursor), nullptr, nullptr, nullptr,
                             &expanded_at);
  if (!place.file || expanded_at == place.offset) return;
  // Where a node ends is lost if that is in an inner macro, so only beginnings are compared.
  const unsigned begin = operand.extent().first;
  const std::optional<Invocation> use = program_.unit().text(place.file).invocation_before(begin);
  if (!use || has_word(use->name, kAccessWords)) return;
  const std::optional<Macro> macro = program_.unit().macro(use->name);
  const bool is_chosen_swap = names_swap(use->name) && tests_.is_decided(operand);
  if (!macro || (!names_conversion(use->name) && !tests_.is_order_macro(use->name) && !is_chosen_swap))
    return;
  const auto is_inside = [&](const Node* node) {
    const unsigned start = node->extent().first;
    return use->begin <= start && start < use->end;
  };
  const Node* result = &operand;
  for (const Node* outer = operand.parent; outer != operand.function; outer = outer->parent) {
    if (!is_inside(outer) || !std::ranges::all_of(outer->children, is_inside)) break;
    // It is only the first part of the argument.
    if (outer->extent().first == begin && !outer->is_implicit()) return;
    result = outer;
  }
  const bool only_reorders =
      &without_casts(*result) == &without_casts(operand) || moves_bytes(*result, operand);
  if (number_width(result->type()) > 0 && (only_reorders || way_named_by(use->name) != Conversion::Either))
    add(use->name, operand, *result);
}

void Conversions::add_call(const Node& call) {
  const Node& operand = without_implicit(*call.arguments[0]);
  const std::string_view name = call.callee();
  if (number_width(call.type()) == 0 || number_width(operand.type()) == 0 || has_word(name, kAccessWords))
    return;
  const bool is_chosen_swap = names_swap(name) && (tests_.is_in_order_macro(call) || tests_.is_decided(call));
  const bool says_order = has_word(name, "be le") && tests_.always_swaps(*call.entity);
  // Whatever it is called, it has one body for each kind of machine.
  const Nodes& returned = call.entity->sources;
  const bool is_made_for_order =
      call.entity->is_function() && returned.size() == 1 && !call.entity->is_system() &&
      number_width(call.type()) == number_width(call.arguments[0]->type()) && number_width(call.type()) > 1 &&
      tests_.is_decided(*returned[0]) && (holder_of(*returned[0]) || swaps_here(*call.entity));
  if (says_order || is_made_for_order || names_conversion(name) || tests_.converts(*call.entity) ||
      is_chosen_swap)
    add(name, operand, call);
}

bool Conversions::always_swaps(const Conversion& conversion) const {
  const Node& result = *conversion.result;
  if (result.callee() == conversion.name) return tests_.always_swaps(*result.entity);
  const auto may_adapt = [&](const Node& part) {
    return !part.is_within(*conversion.operand) && (part.condition() || part.is_element_access() ||
                                                    (part.is_call() && !part.callee().starts_with("__")));
  };
  return moves_bytes(result, *conversion.operand) && !any_within(result, may_adapt);
}

bool Conversions::does_nothing(const Conversion& conversion) const {
  const Node& result = *conversion.result;
  if (result.callee() == conversion.name) {
    const Nodes& returned = result.entity->sources;
    const Entity* given = returned.size() == 1 ? holder_of(*returned[0]) : nullptr;
    return given && given->is_parameter() && given->uses.size() == 1 && without_casts(*returned[0]).is_name();
  }
  const std::optional<Macro> macro = program_.unit().macro(conversion.name);
  const auto may_act = [&](const std::string& word) {
    return program_.unit().macro(word) || names_swap(word);
  };
  return macro && &without_casts(result) == &without_casts(*conversion.operand) &&
         std::ranges::none_of(macro->body, may_act) && !has(macro->body, "<<");
}

void Conversions::add(std::string_view name, const Node& operand, const Node& result) {
  bool says_big = has_part(name, "hton ntoh htobe betoh") || has_word(name, "be big net network msb");
  bool says_little = has_part(name, "htole letoh ltoh htol") || has_word(name, "le little lsb");
  // `swap_if_big_endian` names the machine, and not the format.
  if (has_word(name, "if on")) std::swap(says_big, says_little);
  const bool moves = moves_bytes(result, operand) ||
                     (result.entity && (reassembles_parameter(*result.entity) || swaps_here(*result.entity)));
  Conversion made{std::string(name),   &operand,           &result,
                  width_in_name(name), way_named_by(name), says_little != says_big ? says_little : moves};
  // `SWAP_BE` may as well mean that it swaps on such a machine.
  if (says_little != says_big && (made.way != Conversion::Either || !names_swap(name)) &&
      !has_word(name, "if on") && number_width(operand.type()) > 1)
    made.belies_name = says_big ? always_swaps(made) : does_nothing(made);
  // A macro is met after the call that it expands to, and has the name that the user wrote.
  const auto [entry, is_new] = by_operand_.try_emplace(&without_casts(operand));
  if (!is_new && name.starts_with("__")) return;
  Conversion& kept = is_new ? all_.emplace_back() : *entry->second;
  kept = std::move(made);
  entry->second = &kept;
  by_result_[&result] = &kept;
}

const Conversion* Conversions::that_takes(const Node& value) const {
  const auto found = by_operand_.find(&without_casts(value));
  return found == by_operand_.end() ? nullptr : found->second;
}

const Conversion* Conversions::that_gives(const Node& value) const {
  for (const Node* node = &with_casts(value); node; node = node->is_cast() ? node->operand() : nullptr) {
    if (const auto found = by_result_.find(node); found != by_result_.end()) return found->second;
  }
  return nullptr;
}

bool Conversions::is_ordered_constant(const Node& value) const {
  const auto is_converted = [&](const Node& part) {
    if (by_result_.contains(&part) || (part.children.empty() && tests_.governs(part))) return true;
    if (!part.is_name() || !part.entity || part.entity->is_function()) return false;
    // An enumerator or a constant may be defined through a conversion.
    const Place declared = part.entity->place();
    const auto is_order_macro = [&](const Token& token) {
      return token.is_name && tests_.is_order_macro(token.text);
    };
    return is_defined_by_conversion(part.entity->cursor) ||
           std::ranges::any_of(program_.unit().text(declared.file).rest_of_line(declared.offset),
                               is_order_macro);
  };
  return value.integer_value() && !is_symmetric(value) && !is_symmetric(without_casts(value)) &&
         !has_fixed_order(without_casts(value).type()) && !any_within(value, is_converted);
}

bool Conversions::is_computed(const Node& value, int depth) const {
  if (const Conversion* conversion = that_gives(value)) {
    const Node& operand = without_casts(*conversion->operand);
    return depth > 0 && conversion->way == Conversion::ToHost && conversion->is_little_endian &&
           (operand.kind() == CXCursor_MemberRefExpr || operand.is_element_access());
  }
  const Node& bare = without_casts(value);
  if (tests_.is_decided(bare)) return false;
  if (bare.kind() == CXCursor_UnaryExpr || (!bare.is_name() && is_ordered_constant(bare))) return true;
  // A sum that starts with a conversion has the place of that macro, but is no part of it.
  if (is_arithmetic(bare.binary_operator()))
    return !tests_.governs(bare) || that_takes(bare) || that_gives(*bare.children[0]);
  if (is_accessor_call(bare)) return true;
  if (depth == kDeepestCopy) return false;
  const auto is_computed_too = [&](const Node* inner) { return is_computed(*inner, depth + 1); };
  if (bare.is(CXBinaryOperator_Or) || bare.is(CXBinaryOperator_OrAssign))
    return std::ranges::any_of(bare.children, is_computed_too);
  const Entity* source = bare.is_name() || bare.is_call() ? bare.entity : nullptr;
  if (!source || (!source->is_local() && !source->is_function()) || source->sources.empty()) return false;
  return computed_.get(*source, depth, [&] {
    const auto is_fit = [&](const Node* inner) { return is_symmetric(*inner) || is_computed_too(inner); };
    return (source->is_function() || std::ranges::none_of(source->uses, is_lent)) &&
           std::ranges::all_of(source->sources, is_fit) &&
           std::ranges::any_of(source->sources, is_computed_too);
  });
}

bool Conversions::is_assembled(const Node& value, int depth) const {
  const Node& bare = without_casts(value);
  if (that_gives(value) || tests_.is_decided(bare) || depth == kDeepestCopy) return false;
  if (bare.is(CXBinaryOperator_Or) || bare.is(CXBinaryOperator_Add)) {
    return any_within(bare, [](const Node& part) {
      const Node* shifted = part.is(CXBinaryOperator_Shl) ? &without_casts(*part.children[0]) : nullptr;
      return shifted && is_byte(shifted->type()) && !shifted->integer_value();
    });
  }
  const Entity* source = bare.is_name() || bare.is_call() ? bare.entity : nullptr;
  if (!source || (!source->is_local() && !source->is_function())) return false;
  Nodes values = bare.is_name() ? sources_before(bare) : source->sources;
  std::erase_if(values, [](const Node* one) { return one->integer_value().has_value(); });
  return values.size() == 1 && is_assembled(*values[0], depth + 1);
}

bool Conversions::meets_constant(const Node& value) const {
  const Node& whole = with_casts(value);
  const CXBinaryOperatorKind operation = whole.parent->binary_operator();
  const bool is_bitwise = (operation >= CXBinaryOperator_EQ && operation <= CXBinaryOperator_Or) ||
                          (operation >= CXBinaryOperator_AndAssign && operation <= CXBinaryOperator_OrAssign);
  if (!is_bitwise || !is_ordered_constant(whole.sibling())) return false;
  // All the bits of a narrow field.
  return whole.sibling().integer_value() != (1LL << 8 * std::min(number_width(value.type()), 4LL)) - 1;
}

const Node* Conversions::use_through(const Entity& variable, int depth) const {
  if (depth >= kDeepestCopy || variable.is_indirect() || number_width(variable.type()) == 0 ||
      tests_.mentions(variable))
    return nullptr;
  return uses_.get(variable, depth, [&]() -> const Node* {
    const auto may_convert = [&](const Node* use) {
      return that_takes(*use) || is_lent(use) || tests_.is_conditional_swap(*use);
    };
    if (std::ranges::any_of(variable.uses, may_convert)) return nullptr;
    // A variable that holds one thing and then another says nothing of either.
    const auto is_other = [&](const Node* source) {
      return !source->integer_value() && !source->is_step() &&
             source->kind() != CXCursor_CompoundAssignOperator;
    };
    if (variable.is_local() && std::ranges::count_if(variable.sources, is_other) > 1) return nullptr;
    for (const Node* use : variable.uses) {
      if (const Node* found = use_as_number(*use, depth + 1)) return found;
    }
    return nullptr;
  });
}

const Node* Conversions::use_as_number(const Node& value, int depth) const {
  const Node& whole = with_casts(value);
  if (!whole.parent || tests_.is_decided(whole) || tests_.is_conditional_swap(whole)) return nullptr;
  const Conversion* taker = that_takes(value);
  // A conversion that expands to nothing both takes and gives the same node.
  if (taker && taker->result != &value) return nullptr;
  const Node& outer = *whole.parent;
  const CXBinaryOperatorKind operation = outer.binary_operator();
  if (is_arithmetic(operation) || outer.is_step() || outer.kind() == CXCursor_ArraySubscriptExpr)
    return &whole;
  if (outer.is_ordering()) return whole.sibling().integer_value() == 0 ? nullptr : &whole;
  if (meets_constant(value)) return &whole;
  if (operation == CXBinaryOperator_EQ || operation == CXBinaryOperator_NE) {
    const Conversion* other = that_gives(whole.sibling());
    const bool is_number = other ? other->way == Conversion::ToHost && !is_computed(*other->operand) &&
                                       without_casts(*other->operand).kind() == CXCursor_MemberRefExpr
                                 : is_computed(whole.sibling());
    return is_number && !whole.sibling().integer_value() ? &whole : nullptr;
  }
  if (outer.kind() == CXCursor_SwitchStmt) {
    const auto is_label = [&](const Node& part) {
      const Node* owner = part.kind() == CXCursor_CaseStmt ? &part : nullptr;
      while (owner && owner->kind() != CXCursor_SwitchStmt) owner = owner->parent;
      return owner == &outer && is_ordered_constant(*part.children[0]);
    };
    return any_within(outer, is_label) ? &whole : nullptr;
  }
  if (outer.kind() == CXCursor_ConditionalOperator && outer.condition() != &whole)
    return use_as_number(outer, depth);
  if (whole.argument_index() && has(std::string_view("diu"), conversion_for(whole))) return &whole;
  if (const Entity* receiver = whole.receiver) {
    // A struct with pointers is the program's own, and no copy of the format.
    if (receiver->is_field() && !has_fixed_order(receiver->type()) && !is_pointer(receiver->type())) {
      const auto is_taken = [&](const Node* use) { return that_takes(*use) != nullptr; };
      const CXType record = receiver->record();
      const auto counts = [&](const Node* use) { return use_as_number(*use, kDeepestCopy + 1) != nullptr; };
      const bool is_own =
          depth <= kDeepestCopy && std::ranges::none_of(receiver->uses, is_taken) &&
          ((!may_be_format(record) && std::ranges::any_of(receiver->uses, counts)) ||
           (!that_gives(value) && number_width(element_of(receiver->type())) != number_width(value.type())));
      return is_own ? &whole : nullptr;
    }
    if (outer.is(CXBinaryOperator_Assign) && !without_implicit(whole.sibling()).is_name()) return nullptr;
    return receiver->is_local() || receiver->is_parameter() ? use_through(*receiver, depth) : nullptr;
  }
  if (!whole.argument_index() || !outer.entity) return nullptr;
  const std::optional<Transfer> transfer = as_transfer(outer);
  const bool is_length = transfer && transfer->buffer->argument_index() == *whole.argument_index() - 1;
  return is_length || counts_with(*outer.entity) ? &whole : nullptr;
}

}  // namespace ldwhy::port
