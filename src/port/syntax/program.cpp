#include "port/syntax/program.hpp"

#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// Generated code can nest deeper than the stack allows.
constexpr int kDeepestNesting = 10000;

bool is_uninstantiated(CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind) != 0; cursor = clang_getCursorSemanticParent(cursor)) {
    if (cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
        cursor.kind == CXCursor_ClassTemplatePartialSpecialization) {
      return true;
    }
  }
  return false;
}

bool declares_value(CXCursorKind kind) {
  return kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl || kind == CXCursor_FieldDecl;
}

// Its body is seen once it is instantiated.
bool is_generic_lambda(CXCursor cursor) {
  bool is_generic = false;
  if (cursor.kind != CXCursor_LambdaExpr) return false;
  for_each_child(cursor, [&](CXCursor child) {
    if (child.kind != CXCursor_ParmDecl) return;
    const CXType type = clang_getCanonicalType(clang_getCursorType(child));
    is_generic = is_generic || contains(text_of(clang_getTypeSpelling(type)), "type-parameter-");
  });
  return is_generic;
}

// libclang gives a statement another parent when it is reached another way, which its hash ignores.
bool is_same_statement(CXCursor one, CXCursor other) {
  return one.kind == other.kind && clang_hashCursor(one) == clang_hashCursor(other);
}

bool has_body(CXCursor function, const Node& body) {
  bool found = false;
  for_each_child(function, [&](CXCursor child) { found = found || is_same_statement(child, body.cursor); });
  return found;
}

bool is_designated(const Node& item) {
  return item.kind() == CXCursor_UnexposedExpr && item.children.size() >= 2 && is_void(item.type());
}

}  // namespace

Program::Program(const Unit& unit) : unit_(unit) {
  find_declarations();
  // Each call adds its function to the list, since the indexer leaves out generic lambdas.
  for (size_t i = 0; i < pending_.size(); ++i) add_root(pending_[i]);  // NOLINT(modernize-loop-convert)
  for (const Node& node : nodes_) link(node);
}

const Entity* Program::find(CXCursor declaration) const {
  const auto found = entities_.find(clang_getCanonicalCursor(declaration));
  return found == entities_.end() ? nullptr : &found->second;
}

// A plain visit of the unit would miss what templates were instantiated to.
void Program::find_declarations() {
  IndexerCallbacks callbacks{};
  callbacks.indexDeclaration = [](CXClientData data, const CXIdxDeclInfo* found) {
    Program& program = *static_cast<Program*>(data);
    const CXCursorKind kind = found->cursor.kind;
    if (found->isDefinition == 0) return;
    if (kind == CXCursor_EnumDecl || kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl) {
      program.types_.push_back(found->cursor);
    } else if (declares_value(kind) || Entity{found->cursor, ""}.is_function()) {
      program.pending_.push_back(found->cursor);
    }
  };
  CXIndexAction action = clang_IndexAction_create(unit_.index());
  clang_indexTranslationUnit(action, this, &callbacks, sizeof callbacks,
                             CXIndexOpt_IndexImplicitTemplateInstantiations, unit_.get());
  clang_IndexAction_dispose(action);
}

void Program::add_root(CXCursor declaration) {
  const CXCursor definition = clang_getCursorDefinition(declaration);
  if (clang_Cursor_isNull(definition) != 0 ||
      clang_Location_isInSystemHeader(clang_getCursorLocation(definition)) != 0)
    return;
  if (is_uninstantiated(definition)) return;
  Entity& entity = entity_for(definition);
  if (entity.definition) return;
  if (entity.name == "operator()") {
    for (Node* lambda : lambdas_) {
      if (lambda->children.empty() || !has_body(definition, *lambda->children.back())) continue;
      lambda->entity = &entity;
      entity.definition = lambda;
      return;
    }
  }
  add_tree(definition, nullptr, 0);
}

Node& Program::add_tree(CXCursor cursor, const Node* parent, int depth) {
  Node& node = nodes_.emplace_back(Node{cursor, parent});
  node.position = nodes_.size();
  const bool is_function = Entity{cursor, ""}.is_function();
  node.function = !parent || is_function || cursor.kind == CXCursor_LambdaExpr ? &node : parent->function;
  if (cursor.kind == CXCursor_LambdaExpr) lambdas_.push_back(&node);
  if (declares_value(cursor.kind) || (is_function && clang_isCursorDefinition(cursor) != 0)) {
    Entity& declared = entity_for(cursor);
    declared.definition = &node;
    node.entity = &declared;
  }
  if (depth == kDeepestNesting) is_whole_ = false;
  if (depth < kDeepestNesting && !is_generic_lambda(cursor)) {
    for_each_child(cursor, [&](CXCursor child) {
      if (child.kind == CXCursor_FunctionTemplate || child.kind == CXCursor_TypeRef) return;
      node.children.push_back(&add_tree(child, &node, depth + 1));
    });
  }
  if (node.is_name() || node.is_call() || cursor.kind == CXCursor_MemberRef) {
    const CXCursor named = clang_getCursorReferenced(cursor);
    if (clang_isDeclaration(named.kind) == 0) return node;
    Entity& entity = entity_for(named);
    node.entity = &entity;
    if (node.is_call() == entity.is_function() && cursor.kind != CXCursor_MemberRef)
      entity.uses.push_back(&node);
    if (node.is_call() && entity.is_function() && entity.uses.size() == 1) pending_.push_back(named);
  }
  if (node.is_call()) resolve_call(node);
  return node;
}

Entity& Program::entity_for(CXCursor declaration) {
  const CXCursor canonical = clang_getCanonicalCursor(declaration);
  const auto [entry, is_new] = entities_.try_emplace(canonical, Entity{canonical, ""});
  if (is_new) entry->second.name = text_of(clang_getCursorSpelling(canonical));
  return entry->second;
}

void Program::resolve_call(Node& call) {
  const int count = clang_Cursor_getNumArguments(call.cursor);
  for (int i = 0; i < count; ++i) {
    const CXCursor argument = clang_Cursor_getArgument(call.cursor, static_cast<unsigned>(i));
    for (const Node* child : call.children) {
      if (is_same_statement(child->cursor, argument)) call.arguments.push_back(child);
    }
  }
  const CXCursorKind kind = call.entity->cursor.kind;
  if ((kind != CXCursor_CXXMethod && kind != CXCursor_ConversionFunction) || call.children.empty()) return;
  if (!call.arguments.empty() && count == clang_Cursor_getNumArguments(call.entity->cursor) + 1) {
    call.object = call.arguments[0];
    call.arguments.erase(call.arguments.begin());
  } else if (call.children[0]->kind() == CXCursor_MemberRefExpr) {
    call.object = call.children[0]->operand();
  }
}

// The program owns every node and entity, and shows them to others as constants.
void Program::add_flow(const Node& value, const Entity* receiver, bool is_into_element) {
  if (!receiver) return;
  const_cast<Node&>(value).receiver = receiver;
  if (without_casts(value).kind() == CXCursor_InitListExpr) {
    link_list(without_casts(value), receiver);
    return;
  }
  auto& entity = const_cast<Entity&>(*receiver);
  (is_into_element ? entity.element_sources : entity.sources).push_back(&value);
}

void Program::link(const Node& node) {
  if (declares_value(node.kind()) && !node.children.empty()) {
    const bool is_initialised =
        node.kind() == CXCursor_VarDecl
            ? clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node.cursor)) == 0
            : clang_Cursor_isBitField(node.cursor) == 0 && !is_array(node.type());
    const Node& last = *node.children.back();
    const bool is_loop_variable = node.parent && node.parent->kind() == CXCursor_CXXForRangeStmt;
    if (is_initialised && !is_loop_variable && clang_isExpression(last.kind()) != 0)
      add_flow(last, node.entity, false);
  } else if (node.is(CXBinaryOperator_Assign) || node.kind() == CXCursor_CompoundAssignOperator ||
             node.is_step()) {
    const Node& target = *node.children[0];
    const Node& value = node.is(CXBinaryOperator_Assign) ? *node.children[1] : node;
    add_flow(value, holder_of(target), !without_implicit(target).is_name());
  } else if (node.kind() == CXCursor_ReturnStmt && !node.children.empty()) {
    add_flow(*node.children[0], node.function->entity, false);
  } else if (node.kind() == CXCursor_CXXForRangeStmt && node.children.size() == 3) {
    add_flow(*node.children[1], node.children[0]->entity, false);
  } else if (node.kind() == CXCursor_Constructor) {
    for (size_t i = 0; i + 1 < node.children.size(); ++i) {
      if (node.children[i]->kind() == CXCursor_MemberRef)
        add_flow(*node.children[i + 1], node.children[i]->entity, false);
    }
  } else if (node.is_call() && node.entity) {
    link_call(node);
  }
}

void Program::link_list(const Node& list, const Entity* owner) {
  const CXType element = element_of(list.type());
  const bool has_fields = is_record(element) && clang_equalTypes(element, list.type()) != 0;
  const std::vector<CXCursor> fields = has_fields ? fields_of(element) : std::vector<CXCursor>();
  for (size_t i = 0; i < list.children.size(); ++i) {
    const Node& item = *list.children[i];
    if (is_designated(item)) {
      const Node& designator = *item.children[item.children.size() - 2];
      const bool names_field = designator.kind() == CXCursor_MemberRef;
      add_flow(*item.children.back(), names_field ? designator.entity : owner, !names_field);
    } else if (i < fields.size()) {
      add_flow(item, &entity_for(fields[i]), is_array(clang_getCursorType(fields[i])));
    } else {
      add_flow(item, owner, size_of(list.type()) != number_width(list.type()) && !is_pointer(list.type()));
    }
  }
}

void Program::link_call(const Node& call) {
  if (call.entity->is_function() && call.entity->definition) {
    const CXCursor definition = clang_getCursorDefinition(call.entity->cursor);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      add_flow(*call.arguments[i], find(clang_Cursor_getArgument(definition, static_cast<unsigned>(i))),
               false);
    }
  } else if (call.object && call.arguments.size() == 1 &&
             is_one_of(call.callee(), "push_back emplace_back operator=")) {
    add_flow(*call.arguments[0], holder_of(*call.object), call.callee() != "operator=");
  }
}

}  // namespace ldwhy::port
