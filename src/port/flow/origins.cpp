#include "port/flow/origins.hpp"

#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kMostHolders = 200;

void trace(const Node& start, Reach reach, Origins& found);

// `load(&bytes)` or `fetch(block)`, for a function of the project's whose body is in another file.
bool is_filled_elsewhere(const Entity& buffer) {
  return is_byte(pointee_of(buffer.type())) && std::ranges::any_of(buffer.uses, [&](const Node* use) {
           const Node& whole = with_casts(*use);
           const Node& argument = is_lent(use) ? with_casts(*whole.parent) : whole;
           const Entity* function = argument.argument_index() ? argument.parent->entity : nullptr;
           return function && !function->definition && !function->is_system() &&
                  (is_lent(use) || (is_array(buffer.type()) && !points_to_constant(argument.type())));
         });
}

void trace_entity(const Entity& entity, Reach reach, Origins& found) {
  if (has(found.holders, &entity) || found.holders.size() == kMostHolders) return;
  // The `void* data` of a tensor or a list holds something else in each object.
  if (entity.is_field() && is_void(pointee_of(entity.type()))) {
    for (const Node* source : entity.sources) {
      if (without_casts(*source).callee().starts_with("mmap"))
        found.others.push_back(&without_casts(*source));
    }
    return;
  }
  found.holders.push_back(&entity);
  const Reach needed = entity.is_local()       ? Reach::Function
                       : entity.is_parameter() ? Reach::Callers
                                               : Reach::Unit;
  if (reach < needed) return;
  const auto is_step = [&](const Node* source) {
    return source->is_step() || source->kind() == CXCursor_CompoundAssignOperator ||
           holder_of(*source) == &entity;
  };
  const bool is_given = entity.is_parameter() || (!entity.is_local() && entity.is_indirect());
  if (is_given && std::ranges::all_of(entity.sources, is_step)) found.is_from_outside = true;
  if (entity.is_local() && is_filled_elsewhere(entity)) found.is_from_outside = true;
  for (const Node* source : entity.sources) trace(*source, reach, found);
  // `find_header(file, &header)`
  for (const Node* use : entity.is_local() && reach == Reach::Unit ? entity.uses : Nodes()) {
    const Entity* result = is_lent(use) ? lent_pointer(*use)->receiver : nullptr;
    if (!result || !result->is_parameter() || !is_byte(pointee_of(pointee_of(result->type())))) continue;
    for (const Node* source : result->element_sources) trace(*source, reach, found);
  }
}

void trace_call(const Node& call, Reach reach, Origins& found) {
  if (call.entity && call.entity->definition && call.entity->is_function()) {
    trace_entity(*call.entity, reach, found);
    return;
  }
  found.others.push_back(&call);
  // Bytes that another file hands over, as against room that it allocates.
  if (is_byte(pointee_of(call.type())) && !has_part(call.callee(), "alloc new reserve"))
    found.is_from_outside = true;
  if (is_one_of(call.callee(), "basic_string basic_string_view span substr subspan") && call.operand()) {
    trace(*call.operand(), reach, found);
  } else if (call.object && call.callee().starts_with("operator ")) {
    trace(*call.object, reach, found);
  }
}

// `const uint8_t** at`, by which a parser moves its caller's pointer.
void trace_cursor(const Entity& cursor, Reach reach, Origins& found) {
  if (has(found.holders, &cursor) || found.holders.size() == kMostHolders) return;
  found.holders.push_back(&cursor);
  if (reach == Reach::Function) return;
  if (cursor.sources.empty()) found.is_from_outside = true;
  for (const Node* source : cursor.sources) {
    const Node& given = without_casts(*source);
    if (given.is(CXUnaryOperator_AddrOf)) trace(*given.operand(), reach, found);
    if (given.is_name() && given.entity && given.entity->is_parameter())
      trace_cursor(*given.entity, reach, found);
  }
}

// `(char*)header + sizeof *header` points to what follows the struct.
bool steps_over_struct(const Node& sum) {
  return sum.is(CXBinaryOperator_Add) && is_record(pointee_of(without_casts(*sum.children[0]).type())) &&
         without_casts(*sum.children[1]).kind() == CXCursor_UnaryExpr;
}

void trace(const Node& start, Reach reach, Origins& found) {
  const Node& node = without_implicit(start);
  if (points_to_object(node)) {
    // `(uint32_t*)bytes`, passed on as a `void*`, is still those bytes.
    if (node.is_explicit_cast() && is_pointer(node.operand()->type()))
      return trace(*node.operand(), reach, found);
    add_once(found.objects, &node);
  } else if (node.is_explicit_cast() || node.is_step() ||
             (node.is_element_access() && (node.is_call() || is_array(node.type())))) {
    trace(*node.operand(), reach, found);
  } else if (node.is(CXUnaryOperator_Deref) && holder_of(node) && holder_of(node)->is_parameter()) {
    trace_cursor(*holder_of(node), reach, found);
  } else if (steps_over_struct(node)) {
    return;
  } else if (node.is(CXUnaryOperator_AddrOf)) {
    const Node& inner = without_implicit(*node.operand());
    trace(inner.is_element_access() ? *inner.operand() : inner, reach, found);
  } else if (node.is(CXBinaryOperator_Add) || node.is(CXBinaryOperator_Sub) ||
             node.kind() == CXCursor_ConditionalOperator) {
    for (const Node* side : node.children) {
      if (side != node.condition() && is_pointer(side->type())) trace(*side, reach, found);
    }
  } else if (node.is_name() && node.entity) {
    trace_entity(*node.entity, reach, found);
  } else if (node.is_call()) {
    trace_call(node, reach, found);
  } else if (node.kind() == CXCursor_StringLiteral || node.kind() == CXCursor_CompoundLiteralExpr) {
    found.others.push_back(&node);
  }
}

bool maps_file(const Node* node) {
  constexpr int kReadOnly = 1, kPrivate = 2;  // PROT_READ and MAP_PRIVATE.
  return is_one_of(node->callee(), "mmap mmap64") && node->arguments.size() == 6 &&
         !node->arguments[4]->integer_value() &&
         // What is shared and writable is shared with this machine.
         (node->arguments[2]->integer_value() == kReadOnly ||
          node->arguments[3]->integer_value() == kPrivate);
}

bool is_spelled_out(const Node* node) {
  if (node->is_call()) {
    const auto has_list = [](const Node& part) {
      return part.kind() == CXCursor_InitListExpr && part.children.size() > 1;
    };
    return node->callee() == "vector" && any_within(*node, has_list);
  }
  return literal_of(*node) != "\"\"";
}

bool is_built_bytewise(const Entity* holder) {
  return std::ranges::any_of(holder->element_sources, [](const Node* value) {
    const Node& bare = without_casts(*value);
    // Copying a buffer by hand does not give its bytes a meaning.
    const bool is_copied = bare.is_element_access() && is_byte(bare.type());
    const bool is_byte_store = !value->parent->is(CXBinaryOperator_Assign) || is_byte(value->parent->type());
    return is_byte_store && !is_copied && value->integer_value() != 0;
  });
}

bool is_read_bytewise(const Entity* holder) {
  return std::ranges::any_of(holder->uses, [](const Node* use) {
    const Node& whole = with_implicit(use->parent && use->parent->is_step() ? *use->parent : *use);
    if (!whole.parent) return false;
    if (whole.parent->kind() == CXCursor_CXXForRangeStmt || whole.parent->callee() == "operator<<")
      return true;
    const Node& element = with_implicit(*whole.parent);
    if (!whole.parent->is_element_access() || !is_byte(whole.parent->type()) || !element.parent) return false;
    const bool is_copied = element.parent->is(CXBinaryOperator_Assign) && is_byte(element.parent->type());
    return !is_copied && !element.parent->is(CXUnaryOperator_AddrOf);
  });
}

}  // namespace

bool points_to_object(const Node& node) {
  const CXType pointee = pointee_of(node.type());
  return pointee.kind != CXType_Invalid && !is_void(pointee) && !is_byte(element_of(pointee));
}

long long width_taken_from(const Entity& parameter) {
  // With any other use, the width may depend on a tag or a size.
  const auto width_at = [](const Node* use) {
    const Node& pointer = with_casts(*use);
    const bool is_plain = !is_in_branch(pointer);
    return is_plain ? number_width(pointee_of(pointer.type())) : 0;
  };
  const long long width = parameter.uses.empty() ? 0 : width_at(parameter.uses[0]);
  const auto agrees = [&](const Node* use) { return width_at(use) == width; };
  return width > 1 && width <= 8 && std::ranges::all_of(parameter.uses, agrees) ? width : 0;
}

Origins origins_of(const Node& pointer, Reach reach) {
  Origins found;
  trace(pointer, reach, found);
  return found;
}

Buffers::Buffers(const Program& program) {
  for (const Node& node : program.nodes()) {
    if (const auto copy = as_copy(node)) {
      copies_.push_back(*copy);
      if (points_to_object(without_casts(*copy->from))) given_words_.insert(holder_of(*copy->to));
      if (points_to_object(without_casts(*copy->to))) giving_words_.insert(holder_of(*copy->from));
    }
    if (node.is_explicit_cast() && points_to_object(node) && takes_bytes(without_casts(node)))
      add_word_access(node);
    add_format(node);
    const auto transfer = as_transfer(node);
    if (!transfer || stays_on_machine(*transfer)) continue;
    transfers_.push_back(*transfer);
    const Origins origins = origins_of(*transfer->buffer, Reach::Unit);
    (transfer->direction == Direction::In ? received_ : sent_)
        .insert(origins.holders.begin(), origins.holders.end());
  }
}

void Buffers::add_word_access(const Node& cast) {
  if (const Node* access = access_through(cast))
    (access->is_assigned() ? given_words_ : giving_words_).insert(holder_of(cast));
}

// `read_le32(bytes)`, `bytes[1] << 8` or `bytes[1] = word >> 8`.
void Buffers::add_format(const Node& node) {
  const Node* bytes = nullptr;
  if (is_accessor_call(node)) {
    bytes = takes_bytes(*node.arguments[0]) ? node.arguments[0] : node.arguments.back();
  } else if (node.is_element_access() && !node.is_call() && is_byte(node.type())) {
    const Node& whole = with_casts(node);
    const Node& stored = whole.is_assigned() ? without_casts(whole.sibling()) : node;
    const Node& part = stored.is(CXBinaryOperator_And) ? without_casts(*stored.children[0]) : stored;
    if (is_byte_shift(*whole.parent, CXBinaryOperator_Shl) || is_byte_shift(part, CXBinaryOperator_Shr))
      bytes = node.operand();
  }
  if (!bytes || !takes_bytes(*bytes)) return;
  const Origins origins = origins_of(*bytes, Reach::Function);
  if (origins.objects.empty()) formats_.insert(origins.holders.begin(), origins.holders.end());
}

bool Buffers::has_format(const Node& bytes) const {
  return std::ranges::any_of(origins_of(bytes, Reach::Function).holders,
                             [&](const Entity* holder) { return formats_.contains(holder); });
}

bool Buffers::is_received(const Origins& origins) const {
  return std::ranges::any_of(origins.others, maps_file) ||
         std::ranges::any_of(origins.holders,
                             [&](const Entity* holder) { return received_.contains(holder); });
}

bool Buffers::holds_foreign_bytes(const Origins& origins) const {
  return is_received(origins) || std::ranges::any_of(origins.others, is_spelled_out) ||
         (std::ranges::any_of(origins.holders, is_built_bytewise) && !is_scratch(origins, Direction::In));
}

bool Buffers::is_sent(const Origins& origins) const {
  return std::ranges::any_of(origins.holders, [&](const Entity* holder) { return sent_.contains(holder); });
}

bool Buffers::is_taken_apart(const Origins& origins) const {
  return std::ranges::any_of(origins.holders, is_read_bytewise);
}

bool Buffers::is_seen_as_bytes(const Origins& origins) const {
  return is_sent(origins) || (is_taken_apart(origins) && !is_scratch(origins, Direction::Out));
}

bool Buffers::is_scratch(const Origins& origins, Direction direction) const {
  const std::set<const Entity*>& opposite = direction == Direction::In ? given_words_ : giving_words_;
  return std::ranges::any_of(origins.holders,
                             [&](const Entity* holder) { return opposite.contains(holder); });
}

}  // namespace ldwhy::port
