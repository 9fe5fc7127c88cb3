#include "port/syntax/node.hpp"

#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kAccessors =
    "data c_str get begin end cbegin cend front back at operator[] operator* operator-> addressof";

bool is_expression(const Node* node) { return clang_isExpression(node->kind()) != 0; }

bool is_copy(const Node& call) {
  if (!call.entity || call.arguments.size() != 1) return false;
  return clang_CXXConstructor_isCopyConstructor(call.entity->cursor) != 0 ||
         clang_CXXConstructor_isMoveConstructor(call.entity->cursor) != 0 ||
         (is_one_of(call.callee(), "move forward") && call.entity->is_system());
}

}  // namespace

bool Entity::is_function() const {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
         cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
         cursor.kind == CXCursor_ConversionFunction;
}

bool Entity::is_local() const {
  return cursor.kind == CXCursor_VarDecl && definition && definition->function != definition;
}

bool Entity::is_system() const {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

bool Entity::is_indirect() const {
  return is_pointer(type()) || is_reference(type()) || (is_parameter() && is_array(type()));
}

Place Node::place() const { return Place::of(clang_getCursorLocation(cursor)); }

std::optional<Place> Node::place_in_macro() const {
  Place spelled = Place::spelling_of(clang_getCursorLocation(cursor));
  const Place used = place();
  if (!spelled.file || (spelled.file == used.file && spelled.offset == used.offset)) return std::nullopt;
  return spelled;
}

std::pair<unsigned, unsigned> Node::extent() const {
  const CXSourceRange range = clang_getCursorExtent(cursor);
  return {Place::of(clang_getRangeStart(range)).offset, Place::of(clang_getRangeEnd(range)).offset};
}

bool Node::is_explicit_cast() const {
  const bool is_one = kind() == CXCursor_CStyleCastExpr || kind() == CXCursor_CXXStaticCastExpr ||
                      kind() == CXCursor_CXXReinterpretCastExpr || kind() == CXCursor_CXXConstCastExpr ||
                      kind() == CXCursor_CXXFunctionalCastExpr;
  return is_one && !children.empty() && is_expression(children.back());
}

bool Node::is_implicit() const {
  if (is_call()) return is_copy(*this);
  return (kind() == CXCursor_UnexposedExpr || kind() == CXCursor_ParenExpr) && children.size() == 1 &&
         is_expression(children[0]);
}

bool Node::is(CXUnaryOperatorKind operation) const {
  return kind() == CXCursor_UnaryOperator && operand() &&
         clang_getCursorUnaryOperatorKind(cursor) == operation;
}

CXBinaryOperatorKind Node::binary_operator() const {
  const bool is_binary = kind() == CXCursor_BinaryOperator || kind() == CXCursor_CompoundAssignOperator;
  return is_binary && children.size() == 2 ? clang_getCursorBinaryOperatorKind(cursor)
                                           : CXBinaryOperator_Invalid;
}

bool Node::is_comparison() const {
  return binary_operator() >= CXBinaryOperator_LT && binary_operator() <= CXBinaryOperator_NE;
}

bool Node::is_ordering() const {
  return binary_operator() >= CXBinaryOperator_LT && binary_operator() <= CXBinaryOperator_GE;
}

bool Node::is_step() const {
  return is(CXUnaryOperator_PostInc) || is(CXUnaryOperator_PreInc) || is(CXUnaryOperator_PostDec) ||
         is(CXUnaryOperator_PreDec);
}

bool Node::is_element_access() const {
  if (is_call()) return is_one_of(callee(), kAccessors) && entity->is_system() && operand();
  return (kind() == CXCursor_ArraySubscriptExpr && children.size() == 2) || is(CXUnaryOperator_Deref);
}

const Node* Node::operand() const {
  if (is_call()) return object || arguments.empty() ? object : arguments[0];
  if (is_explicit_cast()) return children.back();
  const auto first = std::ranges::find_if(children, is_expression);
  return first == children.end() ? nullptr : *first;
}

bool Node::is_assigned() const {
  return parent && parent->is(CXBinaryOperator_Assign) && parent->children[0] == this;
}

const Node* Node::condition() const {
  const bool branches =
      kind() == CXCursor_IfStmt || kind() == CXCursor_SwitchStmt || kind() == CXCursor_ConditionalOperator;
  return branches ? operand() : nullptr;
}

bool Node::is_within(const Node& ancestor) const {
  const Node* node = this;
  while (node && node != &ancestor) node = node->parent;
  return node != nullptr;
}

std::optional<size_t> Node::argument_index() const {
  if (!parent) return std::nullopt;
  const auto found = std::ranges::find(parent->arguments, this);
  if (found == parent->arguments.end()) return std::nullopt;
  return static_cast<size_t>(found - parent->arguments.begin());
}

std::optional<long long> Node::integer_value() const {
  if (!is_expression(this) || number_width(type()) == 0 || number_width(type()) > 8) return std::nullopt;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (!result) return std::nullopt;
  std::optional<long long> value;
  if (clang_EvalResult_getKind(result) == CXEval_Int) value = clang_EvalResult_getAsLongLong(result);
  if (clang_EvalResult_getKind(result) == CXEval_Float && clang_EvalResult_getAsDouble(result) == 0)
    value = 0;
  clang_EvalResult_dispose(result);
  return value;
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): every node lives in its program's tree.
const Node& without_implicit(const Node& node) {
  return node.is_implicit() && node.operand() ? without_implicit(*node.operand()) : node;
}

const Node& without_casts(const Node& node) {
  return node.is_cast() && node.operand() ? without_casts(*node.operand()) : node;
}

const Node& with_implicit(const Node& node) {
  return node.parent && node.parent->is_implicit() ? with_implicit(*node.parent) : node;
}

const Node& with_casts(const Node& node) {
  return node.parent && node.parent->is_cast() ? with_casts(*node.parent) : node;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

bool is_lent(const Node* use) { return with_implicit(*use).parent->is(CXUnaryOperator_AddrOf); }

const Node* lent_pointer(const Node& use) {
  return is_lent(&use) ? &with_casts(*with_implicit(use).parent) : nullptr;
}

std::string parameter_name(const Node& call, size_t position) {
  if (!call.entity || !call.entity->is_function()) return "";
  return text_of(clang_getCursorSpelling(
      clang_Cursor_getArgument(call.entity->cursor, static_cast<unsigned>(position))));
}

bool is_byte_shift(const Node& node, CXBinaryOperatorKind direction) {
  const long long count = node.is(direction) ? node.children[1]->integer_value().value_or(0) : 0;
  return count > 0 && count % 8 == 0;
}

const Node* access_through(const Node& pointer) {
  const Node* user = with_casts(pointer).parent;
  return user && user->is_element_access() ? &with_implicit(*user) : nullptr;
}

bool is_address_of_one(const Node& pointer) {
  return pointer.is(CXUnaryOperator_AddrOf) && !without_implicit(*pointer.operand()).is_element_access();
}

const Entity* holder_of(const Node& node) {
  const Node& bare = without_casts(node);
  if (bare.is_name()) return bare.entity;
  const bool moves_pointer =
      (bare.is(CXBinaryOperator_Add) || bare.is(CXBinaryOperator_Sub) || bare.is_step()) &&
      is_pointer(bare.type());
  const bool stays = moves_pointer || bare.is_element_access() || bare.is(CXUnaryOperator_AddrOf);
  return stays && bare.operand() ? holder_of(*bare.operand()) : nullptr;
}

std::string literal_of(const Node& node) {
  const Node& bare = without_casts(node);
  return bare.kind() == CXCursor_StringLiteral ? text_of(clang_getCursorSpelling(bare.cursor)) : "";
}

bool is_dead(const Node& node) {
  for (const Node* inner = &node; inner->parent; inner = inner->parent) {
    const Node& outer = *inner->parent;
    if (outer.kind() == CXCursor_UnaryExpr) return true;
    const bool is_and = outer.is(CXBinaryOperator_LAnd);
    const Node* test = is_and || outer.is(CXBinaryOperator_LOr) ? outer.children[0] : outer.condition();
    if (!test || test == inner || outer.kind() == CXCursor_SwitchStmt) continue;
    const auto value = test->integer_value();
    const auto after_test = std::ranges::find(outer.children, test) + 1;
    if (!value || after_test == outer.children.end()) continue;
    const bool needs_true = outer.condition() ? *after_test == inner : is_and;
    if ((*value != 0) != needs_true) return true;
  }
  return false;
}

}  // namespace ldwhy::port
