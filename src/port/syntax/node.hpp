#pragma once

#include <algorithm>
#include <optional>

#include "port/syntax/types.hpp"
#include "port/syntax/unit.hpp"

namespace ldwhy::port {

struct Node;
using Nodes = std::vector<const Node*>;

// A variable, parameter, field or function, with all that one translation unit does with it.
struct Entity {
  CXCursor cursor;
  std::string name;
  const Node* definition = nullptr;  // Null if it is elsewhere, or in a system header.
  Nodes uses{};                      // For a function, its calls.
  Nodes sources{};                   // What it is initialised with, assigned, passed or returns.
  Nodes element_sources{};           // What is stored in its elements, or through it.

  CXType type() const { return clang_getCursorType(cursor); }
  Place place() const { return Place::of(clang_getCursorLocation(cursor)); }
  // Of a field, the struct or union that has it.
  CXType record() const { return clang_getCursorType(clang_getCursorSemanticParent(cursor)); }
  bool is_function() const;
  bool is_parameter() const { return cursor.kind == CXCursor_ParmDecl; }
  bool is_field() const { return cursor.kind == CXCursor_FieldDecl; }
  bool is_local() const;
  bool is_system() const;
  // Whether it stands for an object that is somewhere else: a pointer or a reference.
  bool is_indirect() const;
};

// A declaration, statement or expression. Unlike a libclang cursor, it knows its surroundings.
struct Node {
  CXCursor cursor;
  const Node* parent = nullptr;
  const Node* function = nullptr;  // The function, lambda or global that holds it.
  Nodes children{};
  Nodes arguments{};                 // Of a call, without its object.
  const Node* object = nullptr;      // Of a call of a method or a member operator.
  const Entity* entity = nullptr;    // What it names, calls or declares.
  const Entity* receiver = nullptr;  // Where its value goes.
  size_t position = 0;               // Grows in the order of the source, within macros too.

  CXCursorKind kind() const { return cursor.kind; }
  CXType type() const { return clang_getCursorType(cursor); }
  Place place() const;
  // Where its first character is written, if that is in the body of a macro.
  std::optional<Place> place_in_macro() const;
  // The file offsets that it spans.
  std::pair<unsigned, unsigned> extent() const;

  bool is_call() const { return kind() == CXCursor_CallExpr; }
  bool is_name() const { return kind() == CXCursor_DeclRefExpr || kind() == CXCursor_MemberRefExpr; }
  bool is_explicit_cast() const;
  // Parentheses, an implicit conversion, or a copy.
  bool is_implicit() const;
  bool is_cast() const { return is_implicit() || is_explicit_cast(); }
  bool is(CXUnaryOperatorKind operation) const;
  bool is(CXBinaryOperatorKind operation) const { return binary_operator() == operation; }
  CXBinaryOperatorKind binary_operator() const;
  bool is_comparison() const;
  bool is_ordering() const;  // <, >, <= or >=
  bool is_step() const;      // ++ or --
  // `*p`, `a[i]`, or a call such as `v.data()` or `v.front()`.
  bool is_element_access() const;

  std::string_view callee() const { return is_call() && entity ? std::string_view(entity->name) : ""; }
  // The operand of a cast or unary operator, or the base of an access. Null if it has none.
  const Node* operand() const;
  // The other side of the binary operator that is its parent.
  const Node& sibling() const { return *parent->children[parent->children[0] == this ? 1 : 0]; }
  bool is_assigned() const;
  // What an `if`, `switch` or `?:` tests. Null for any other node.
  const Node* condition() const;
  bool is_within(const Node& ancestor) const;
  // Its position among the arguments of its parent.
  std::optional<size_t> argument_index() const;
  std::optional<long long> integer_value() const;
};

const Node& without_implicit(const Node& node);
const Node& without_casts(const Node& node);
// The outermost of the conversions around `node`.
const Node& with_implicit(const Node& node);
const Node& with_casts(const Node& node);

// Whether it is the operand of `&`.
bool is_lent(const Node* use);
// That `&`, with the casts around it. Null if it is not lent.
const Node* lent_pointer(const Node& use);
// As the called function declares it. Empty if it does not.
std::string parameter_name(const Node& call, size_t position);
// A shift by a constant number of whole bytes.
bool is_byte_shift(const Node& node, CXBinaryOperatorKind direction);
// `*pointer` or `pointer[i]`, if that follows at once.
const Node* access_through(const Node& pointer);
// `&number`, as against `&array[i]`.
bool is_address_of_one(const Node& pointer);
// The variable or field whose storage `node` names or points into, or null.
const Entity* holder_of(const Node& node);
// The value of a string literal, with its quotes and escapes. Empty for any other node.
std::string literal_of(const Node& node);
// Whether it is in a branch that a constant condition rules out.
bool is_dead(const Node& node);

template <class Predicate>
bool any_within(const Node& node, const Predicate& predicate) {
  return predicate(node) ||
         std::ranges::any_of(node.children, [&](const Node* child) { return any_within(*child, predicate); });
}

// Whether `node` is in a branch of an `if`, `switch` or `?:` whose condition satisfies `predicate`.
template <class Predicate>
bool is_under_condition(const Node& node, const Predicate& predicate) {
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    const Node* condition = inner->parent->condition();
    if (condition && condition != inner && predicate(*condition)) return true;
  }
  return false;
}

inline bool is_in_branch(const Node& node) {
  return is_under_condition(node, [](const Node&) { return true; });
}

}  // namespace ldwhy::port
