#include "port/flow/reaching.hpp"

#include "port/flow/calls.hpp"

namespace ldwhy::port {
namespace {

// A generated function can use one variable thousands of times.
constexpr size_t kMostFollowed = 64;

// All that is sure to run on after `node`: its block, or the branch that has no braces.
const Node& block_of(const Node& node) {
  const Node* inner = &node;
  for (; inner->parent && inner != inner->function; inner = inner->parent) {
    const Node& outer = *inner->parent;
    if (outer.kind() == CXCursor_CompoundStmt) return outer;
    const bool is_skippable =
        outer.condition() || outer.is(CXBinaryOperator_LAnd) || outer.is(CXBinaryOperator_LOr);
    if (is_skippable && outer.operand() != inner) break;
  }
  return *inner;
}

// The two sides of one `if` or `?:`.
bool exclude_each_other(const Node& one, const Node& other) {
  const Node* side = &one;
  while (side->parent && !other.is_within(*side->parent)) side = side->parent;
  const Node* fork = side->parent;
  return fork && fork->condition() && fork->kind() != CXCursor_SwitchStmt && side != fork->condition() &&
         !other.is_within(*fork->condition());
}

// The assignment or the read that replaces the value of what `use` names, or null.
const Node* overwrite_at(const Node& use) {
  const Node& whole = with_implicit(use);
  if (whole.is_assigned()) return whole.parent;
  if (!is_lent(&use)) return nullptr;
  const Node& pointer = *lent_pointer(use);
  const auto transfer = as_transfer(*pointer.parent);
  const auto copy = as_copy(*pointer.parent);
  const bool fills = (transfer && transfer->direction == Direction::In) || (copy && copy->to == &pointer);
  return fills ? pointer.parent : nullptr;
}

}  // namespace

bool is_plain_variable(const Entity& entity) {
  return (entity.is_local() || (entity.is_parameter() && entity.definition)) && !entity.is_indirect() &&
         number_width(entity.type()) > 0 && clang_Cursor_hasVarDeclGlobalStorage(entity.cursor) != 1;
}

Nodes uses_after(const Entity& variable, const Node& event) {
  if (!is_plain_variable(variable) || event.function != variable.definition->function) return variable.uses;
  Nodes found;
  const Node* overwrite = nullptr;
  auto use = std::ranges::upper_bound(variable.uses, event.position, {}, &Node::position);
  for (; use != variable.uses.end() && found.size() < kMostFollowed; ++use) {
    if ((*use)->is_within(event) || exclude_each_other(event, **use)) continue;
    // The right side of an assignment still sees the old value.
    if (overwrite && !(*use)->is_within(*overwrite)) {
      if (event.is_within(block_of(*overwrite))) break;
      if ((*use)->is_within(block_of(*overwrite))) continue;
    }
    if (const Node* next = overwrite_at(**use)) {
      overwrite = next;
    } else {
      found.push_back(*use);
    }
  }
  return found.empty() && !overwrite ? variable.uses : found;
}

Nodes sources_before(const Node& use) {
  const Entity& variable = *use.entity;
  if (!is_plain_variable(variable)) return variable.sources;
  Nodes found;
  for (auto source = variable.sources.rbegin(); source != variable.sources.rend(); ++source) {
    const Node& value = **source;
    if (value.function != use.function || value.position > use.position || use.is_within(value) ||
        exclude_each_other(value, use))
      continue;
    found.push_back(&value);
    const bool builds_on_old = value.is_step() || value.kind() == CXCursor_CompoundAssignOperator;
    if (found.size() == kMostFollowed || (!builds_on_old && use.is_within(block_of(value)))) return found;
  }
  for (const Node* argument : variable.is_parameter() ? variable.sources : Nodes()) {
    if (argument->argument_index() && found.size() < kMostFollowed) found.push_back(argument);
  }
  return found;
}

}  // namespace ldwhy::port
