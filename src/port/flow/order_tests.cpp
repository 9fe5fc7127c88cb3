#include "port/flow/order_tests.hpp"

#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestCaller = 3;

bool is_exit(const Node& node) {
  return node.kind() == CXCursor_ReturnStmt || node.kind() == CXCursor_CXXThrowExpr ||
         node.kind() == CXCursor_ContinueStmt || is_one_of(node.callee(), "abort exit");
}

bool is_constant(const Node* node) { return node->integer_value().has_value(); }

// The first byte of a constant, read through a cast or a union.
bool looks_like_probe(const Node& node) {
  if (!node.is_element_access() || !is_byte(node.type())) return false;
  const Entity* holder = holder_of(node);
  if (!holder) return false;
  if (holder->is_field()) return clang_getCursorSemanticParent(holder->cursor).kind == CXCursor_UnionDecl;
  if (is_pointer(holder->type()) && holder->sources.size() == 1) holder = holder_of(*holder->sources[0]);
  return holder && !holder->is_parameter() && number_width(holder->type()) > 1 &&
         holder->sources.size() == 1 && is_constant(holder->sources[0]);
}

}  // namespace

bool OrderTests::is_order_macro(std::string_view name) const {
  if (const auto known = macros_.find(name); known != macros_.end()) return known->second;
  bool& answer = macros_[std::string(name)];
  const std::optional<Macro> macro = unit_.macro(name);
  if (!macro) return false;
  if (macro->place.is_system || !macro->place.file)
    return answer = names_byte_order(name) || names_conversion(name);
  const auto depends = [&](const std::string& word) {
    return names_byte_order(word) || is_order_macro(word) || (names_conversion(word) && !unit_.macro(word));
  };
  return answer = (!macro->takes_arguments && names_byte_order(name)) ||
                  std::ranges::any_of(macro->body, depends) || is_in_order_conditional(macro->place);
}

bool OrderTests::only_converts(std::string_view name, int depth) const {
  const std::optional<Macro> macro = unit_.macro(name);
  if (!macro || !macro->takes_arguments || depth == kDeepestCaller) return false;
  return std::ranges::any_of(macro->body, [&](const std::string& word) {
    return (names_conversion(word) && !names_byte_order(word)) || names_swap(word) ||
           only_converts(word, depth + 1);
  });
}

bool OrderTests::is_order_conditional(const Conditional& conditional) const {
  return std::ranges::any_of(conditional.names, [&](std::string_view name) {
    return !name.ends_with("_H") && (names_byte_order(name) || is_order_macro(name));
  });
}

bool OrderTests::is_in_order_conditional(const Place& place) const {
  return std::ranges::any_of(unit_.text(place.file).conditionals(), [&](const Conditional& conditional) {
    return conditional.holds(place.offset) && is_order_conditional(conditional);
  });
}

bool OrderTests::is_named_in_order_conditional(const Node& function, std::string_view name) const {
  const SourceText& text = unit_.text(function.place().file);
  const std::pair<unsigned, unsigned> extent = function.extent();
  return std::ranges::any_of(text.conditionals(), [&](const Conditional& conditional) {
    return conditional.begin >= extent.first && conditional.end <= extent.second &&
           is_order_conditional(conditional) &&
           has(text.between(conditional.begin, conditional.end), name, &Token::text);
  });
}

bool OrderTests::holds_order(const Entity& entity) const {
  const auto [entry, is_new] = entities_.try_emplace(&entity, false);
  if (!is_new) return entry->second;
  bool& answer = entry->second;
  if (names_byte_order(entity.name)) return answer = true;
  if (entity.is_function() && clang_Cursor_getNumArguments(entity.cursor) != 0) return false;
  if (number_width(entity.is_function() ? clang_getCursorResultType(entity.cursor) : entity.type()) == 0)
    return false;
  // A flag such as `need_swap`; not any number that a conversion once gave.
  return answer = std::ranges::any_of(entity.sources, [&](const Node* source) {
           const Node& value = without_casts(*source);
           if (is_constant(source) && is_in_order_conditional(source->place())) return true;
           const bool is_flag = value.is_comparison() || value.is(CXUnaryOperator_LNot) || value.is_name() ||
                                is_constant(source) || looks_like_probe(value) ||
                                (value.is_call() && value.arguments.empty());
           return is_flag && is_test(*source);
         });
}

bool OrderTests::is_test(const Node& expression) const {
  const auto [entry, is_new] = tests_.try_emplace(&expression, false);
  if (!is_new) return entry->second;
  bool& answer = entry->second;
  const auto [begin, end] = expression.extent();
  for (const Token& token : unit_.text(expression.place().file).between(begin, std::max(end, begin + 1))) {
    if (!token.is_name || names_conversion(token.text) != names_byte_order(token.text)) continue;
    if (names_byte_order(token.text) || (is_order_macro(token.text) && !only_converts(token.text)))
      return answer = true;
  }
  return answer = any_within(expression, [&](const Node& node) {
           // `htonl(1) == 1`
           const bool converts_constant = names_conversion(node.callee()) && node.arguments.size() == 1 &&
                                          node.arguments[0]->integer_value() == 1;
           return converts_constant || is_compared_with_pattern(node) || looks_like_probe(node) ||
                  (node.entity && holds_order(*node.entity));
         });
}

const Node* OrderTests::first_guard_in(const Node& block) const {
  const auto [entry, is_new] = guards_.try_emplace(&block, nullptr);
  const Node*& guard = entry->second;
  if (!is_new) return guard;
  const auto found = std::ranges::find_if(block.children, [&](const Node* statement) {
    return statement->kind() == CXCursor_IfStmt && statement->condition() &&
           is_test(*statement->condition()) && any_within(*statement, is_exit);
  });
  return guard = found == block.children.end() ? nullptr : *found;
}

bool OrderTests::follows_early_exit(const Node& node) const {
  for (const Node* inner = &node; inner != node.function; inner = inner->parent) {
    if (inner->parent->kind() != CXCursor_CompoundStmt) continue;
    const Node* guard = first_guard_in(*inner->parent);
    if (guard && guard->position < inner->position) return true;
  }
  return is_named_in_order_conditional(*node.function, "return");
}

bool OrderTests::is_decided(const Node& node) const {
  return is_in_order_conditional(node.place()) ||
         is_under_condition(node, [&](const Node& condition) { return is_test(condition); }) ||
         follows_early_exit(node);
}

bool OrderTests::is_in_order_macro(const Node& node) const {
  const std::optional<Place> spelled = node.place_in_macro();
  return spelled && is_in_order_conditional(*spelled);
}

bool OrderTests::may_be_converted_in_macro(const Node& node) const {
  const std::optional<Place> spelled = node.place_in_macro();
  if (!spelled || unit_.text(spelled->file).is_system()) return false;
  const Tokens before = unit_.text(spelled->file).statement_at(spelled->offset);
  int depth = 0;
  // Outward through the open parentheses, to a name that converts or is pasted together.
  for (size_t i = before.size(); i-- > 2;) {
    if (before[i].offset >= spelled->offset) continue;
    depth += before[i].text == ")" ? 1 : before[i].text == "(" ? -1 : 0;
    if (depth >= 0) continue;
    depth = 0;
    if (before[i - 2].text == "##" || names_conversion(before[i - 1].text)) return true;
  }
  return false;
}

bool OrderTests::governs(const Node& node) const {
  const Place place = node.place();
  const auto is_macro = [&](std::string_view name) { return is_order_macro(name); };
  return std::ranges::any_of(unit_.text(place.file).names_around(place.offset), is_macro) ||
         is_decided(node) || may_be_converted_in_macro(node);
}

bool OrderTests::always_swaps(const Entity& function) const {
  const Node* body = function.is_function() ? function.definition : nullptr;
  if (!body || clang_Cursor_getNumArguments(function.cursor) != 1 ||
      number_width(clang_getCursorType(clang_Cursor_getArgument(function.cursor, 0))) <= 1)
    return false;
  const auto shifts = [&](CXBinaryOperatorKind operation) {
    return any_within(*body, [&](const Node& part) { return part.is(operation); });
  };
  const auto swaps = [](const Node& part) {
    return part.callee().starts_with("__") && names_swap(part.callee());
  };
  // What goes through an array of bytes by shifts comes out right on any machine.
  const auto may_adapt = [&](const Node& part) {
    return part.condition() || part.is_element_access() || (part.is_call() && !swaps(part)) || governs(part);
  };
  return (any_within(*body, swaps) || (shifts(CXBinaryOperator_Shl) && shifts(CXBinaryOperator_Shr))) &&
         !any_within(*body, may_adapt);
}

bool reassembles_parameter(const Entity& function) {
  const Node* body = function.is_function() ? function.definition : nullptr;
  if (!body || clang_Cursor_getNumArguments(function.cursor) != 1) return false;
  const long long width = number_width(clang_getCursorType(clang_Cursor_getArgument(function.cursor, 0)));
  const auto shifts_own_byte = [](const Node& part) {
    const Node* byte = part.is(CXBinaryOperator_Shl) ? &without_casts(*part.children[0]) : nullptr;
    if (!byte || !byte->is_element_access() || !is_byte(byte->type())) return false;
    const Entity* holder = holder_of(*byte);
    if (holder && holder->is_local() && holder->sources.size() == 1) holder = holder_of(*holder->sources[0]);
    return holder && holder->is_parameter();
  };
  const auto stores_own_byte = [](const Node& part) {
    const auto is_parameter = [](const Node& inner) { return inner.entity && inner.entity->is_parameter(); };
    if (!part.is(CXBinaryOperator_Assign) || !part.children[0]->is_element_access() || !is_byte(part.type()))
      return false;
    const Entity* bytes = holder_of(*part.children[0]);
    return bytes && (bytes->is_local() || bytes->is_field()) &&
           any_within(*part.children[1], [&](const Node& shift) {
             return shift.is(CXBinaryOperator_Shr) && any_within(shift, is_parameter);
           });
  };
  return width > 1 && width == number_width(clang_getCursorResultType(function.cursor)) &&
         (any_within(*body, shifts_own_byte) || any_within(*body, stores_own_byte));
}

bool OrderTests::converts(const Entity& function) const {
  if (reassembles_parameter(function)) return true;
  if (names_conversion(function.name)) return !always_swaps(function);
  // `be::swap(word)`
  const std::string scope = text_of(clang_getCursorSpelling(clang_getCursorSemanticParent(function.cursor)));
  return function.is_function() && (is_one_of(scope, "be le") || names_byte_order(scope)) &&
         !contains(scope, ".");
}

bool OrderTests::governs_callers(const Node& node, int depth) const {
  const Entity* function = node.function->entity;
  if (!function || !function->is_function() || depth == kDeepestCaller) return false;
  if (function->uses.empty()) {
    // A helper for the other kind of machine, whose calls the target's preprocessor drops.
    const auto chooses_it = [&](CXFile file) {
      const SourceText& text = unit_.text(file);
      return std::ranges::any_of(text.conditionals(), [&](const Conditional& conditional) {
        return is_order_conditional(conditional) &&
               has(text.between(conditional.begin, conditional.end), function->name, &Token::text);
      });
    };
    // Or one of the twins `put_LE` and `put_BE`, between which a header chooses.
    const auto is_chosen_in = [&](const Inclusion& header) {
      return contains(unit_.content(header.file), function->name) && chooses_it(header.file);
    };
    return callers_.get(*function, 0, [&] {
      return chooses_it(node.function->place().file) ||
             (has_word(function->name, "le be") && std::ranges::any_of(unit_.inclusions(), is_chosen_in));
    });
  }
  const auto is_governed = [&](const Node* call) {
    return governs(*call) || governs_callers(*call, depth + 1);
  };
  return callers_.get(*function, depth, [&] { return std::ranges::all_of(function->uses, is_governed); });
}

bool OrderTests::mentions(const Entity& entity) const {
  if (entity.is_system()) return false;
  if (is_in_order_conditional(entity.place())) return true;
  const Node* last = nullptr;
  for (const Node* use : entity.uses) {
    if (use->function != last && is_named_in_order_conditional(*use->function, entity.name)) return true;
    last = use->function;
  }
  if (!entity.is_field()) return false;
  // A field may be swapped in a function that the target never sees.
  return std::ranges::any_of(entity.uses, [&](const Node* use) {
    const SourceText& text = unit_.text(use->place().file);
    return std::ranges::any_of(text.conditionals(), [&](const Conditional& conditional) {
      const Tokens tokens = text.between(conditional.begin, conditional.end);
      const auto is_access = [&](const Token& first, const Token& second) {
        return second.text == entity.name && (first.text == "." || first.text == "->");
      };
      return is_order_conditional(conditional) &&
             std::ranges::adjacent_find(tokens, is_access) != tokens.end();
    });
  });
}

bool OrderTests::attends_to(const Entity& entity) const {
  return mentions(entity) || std::ranges::any_of(entity.uses, [&](const Node* use) { return governs(*use); });
}

bool OrderTests::picks_constant_by_order() const {
  const auto picks = [&](const Node& node) {
    return node.kind() == CXCursor_ConditionalOperator && node.children.size() == 3 &&
           (is_constant(node.children[1]) || !literal_of(*node.children[1]).empty()) &&
           is_test(*node.condition());
  };
  if (!picks_constant_) picks_constant_ = std::ranges::any_of(program_.nodes(), picks);
  return *picks_constant_;
}

bool OrderTests::is_swap(const Node& node) const {
  const Place place = node.place();
  return std::ranges::any_of(unit_.text(place.file).names_around(place.offset), names_swap);
}

// A branch that does nothing but swap, or has a twin that takes the same value as it is.
bool OrderTests::is_there_to_swap(const Node& branch, const Node& swapped) const {
  const Node& fork = *branch.parent;
  if (fork.kind() == CXCursor_ConditionalOperator) return true;
  const auto swaps = [&](const Node* statement) {
    return statement->kind() == CXCursor_DeclStmt ||
           any_within(*statement, [&](const Node& part) { return part.children.empty() && is_swap(part); });
  };
  if (fork.kind() == CXCursor_IfStmt && fork.children.size() > 2) {
    const Node& other =
        *fork.children[fork.children.back() == &branch ? fork.children.size() - 2 : fork.children.size() - 1];
    const Entity* holder =
        holder_of(swapped.is_call() && !swapped.arguments.empty() ? *swapped.arguments[0] : swapped);
    if (holder &&
        any_within(other, [&](const Node& part) { return part.entity == holder && !is_swap(part); }))
      return true;
  }
  return fork.kind() == CXCursor_IfStmt &&
         std::ranges::all_of(branch.kind() == CXCursor_CompoundStmt ? branch.children : Nodes{&branch},
                             swaps);
}

bool OrderTests::is_conditional_swap(const Node& node) const {
  if (!is_in_branch(node) || !is_swap(node)) return false;
  if (node.function->entity && names_swap(node.function->entity->name)) return true;
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    const Node* condition = inner->parent->condition();
    if (!condition || condition == inner) continue;
    if (may_ask_for_order(*condition)) return true;
    // Not the test of whether a read succeeded, which says nothing about order.
    const bool has_call = any_within(*condition, [](const Node& part) {
      return part.is_call() && !part.arguments.empty() && part.callee() != "__builtin_expect";
    });
    if (!has_call && is_there_to_swap(*inner, node)) return true;
  }
  return false;
}

bool is_compared_with_pattern(const Node& node) {
  if (!node.is(CXBinaryOperator_EQ) && !node.is(CXBinaryOperator_NE)) return false;
  const Entity* member = holder_of(*node.children[0]);
  if (!member || !member->is_field() || !is_union(member->record())) return false;
  constexpr std::array kPatterns{0x01020304LL, 0x04030201LL, 0x0102LL, 0x0201LL};
  return has(kPatterns, node.children[1]->integer_value().value_or(0));
}

bool may_ask_for_order(const Node& condition) {
  return any_within(condition, [](const Node& part) {
    return part.entity &&
           (has_part(part.entity->name,
                     "swap swab endian order revers flip foreign native magic elfdata ident") ||
            has_word(part.entity->name, "le be little big msb lsb conv convert same intel motorola"));
  });
}

bool is_order_probe(const Node& read, const Nodes& values) {
  if (values.empty() || !std::ranges::all_of(values, is_constant)) return false;
  const Node& whole = with_casts(read);
  const Node* user = whole.parent;
  const bool is_tested = user && (user->is(CXBinaryOperator_EQ) || user->is(CXBinaryOperator_NE) ||
                                  user->is(CXUnaryOperator_LNot) || user->condition() == &whole);
  const auto says_order = [](const Entity* entity) {
    return entity && (names_byte_order(entity->name) || has_word(entity->name, "little big le be"));
  };
  const bool is_kept = (!whole.receiver || !whole.receiver->is_parameter()) && !whole.argument_index() &&
                       values[0]->integer_value() == 1;
  return is_tested || is_kept || says_order(read.function->entity) || says_order(whole.receiver);
}

}  // namespace ldwhy::port
