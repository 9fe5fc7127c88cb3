#include "port/flow/outgoing.hpp"

#include "port/flow/calls.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestAlias = 3;

Nodes all_sources(const Entity& entity) {
  Nodes sources = entity.sources;
  append(sources, entity.element_sources);
  return sources;
}

// The largest expression that still names, or points into, what `use` names.
const Node& whole_access(const Node& use) {
  const Node* node = &use;
  while (const Node* outer = node->parent) {
    const bool is_method =
        outer->kind() == CXCursor_MemberRefExpr && outer->entity && outer->entity->is_function();
    const bool is_access =
        outer->is_element_access() && (outer->operand() == node || outer->children[0] == node);
    if (!is_method && !is_access && !outer->is_cast() && !outer->is(CXUnaryOperator_AddrOf)) break;
    node = outer;
  }
  return *node;
}

bool is_blank(const Node* source) {
  const Node& value = without_implicit(*source);
  // A container that is given only its size, or a class that is given nothing.
  const bool is_empty =
      value.is_call() && value.entity && value.entity->cursor.kind == CXCursor_Constructor &&
      (value.arguments.empty() || (value.entity->is_system() && is_integer(value.arguments[0]->type()))) &&
      (value.arguments.size() <= 1 || is_record(value.arguments[1]->type())) &&
      !any_within(value, [](const Node& part) { return part.kind() == CXCursor_InitListExpr; });
  return is_empty || is_symmetric(*source) || is_one_of(without_casts(value).callee(), "malloc calloc");
}

// The assignment that a local number certainly has where `pointer` takes its address, if that is plain to
// see.
const Node* last_assignment(const Node& pointer) {
  const Node& address = without_casts(pointer);
  const Node& use = is_address_of_one(address) ? without_implicit(*address.operand()) : address;
  if (!use.is_name() || !use.entity || !use.entity->is_local() || !is_plain_variable(*use.entity))
    return nullptr;
  const Nodes sources = sources_before(use);
  return sources.size() == 1 ? sources[0] : nullptr;
}

}  // namespace

bool Outgoing::is_converted(const Node& value) const {
  const Node& bare = without_casts(value);
  if (tests_.governs(bare) || tests_.is_conditional_swap(bare) || has_fixed_order(bare.type()) ||
      is_splat(bare))
    return true;
  if (incoming_.is_raw(bare) && !bare.is(CXBinaryOperator_Xor)) {
    // What is read raw and counted with is in the machine's order, rightly or not.
    const Fate fate = bare.is_name() ? incoming_.of_object(bare, bare.type()) : Fate{};
    return fate.kind != Fate::Interpreted || !fate.at;
  }
  if (bare.kind() == CXCursor_ConditionalOperator) {
    return std::ranges::any_of(
        bare.children, [&](const Node* side) { return side != bare.condition() && is_converted(*side); });
  }
  // A running parity is in the order of what goes into it.
  if (bare.is(CXBinaryOperator_Xor) && std::ranges::any_of(bare.children, [&](const Node* side) {
        return !incoming_.is_raw(*side) && !is_splat(*side) && is_converted(*side);
      }))
    return true;
  if (bare.binary_operator() >= CXBinaryOperator_And && bare.binary_operator() <= CXBinaryOperator_Or) {
    return has_fixed_bytes(*bare.children[0]) && has_fixed_bytes(*bare.children[1]);
  }
  if (bare.binary_operator() >= CXBinaryOperator_AndAssign &&
      bare.binary_operator() <= CXBinaryOperator_OrAssign) {
    return incoming_.is_raw(*bare.children[0]) && has_fixed_bytes(*bare.children[1]);
  }
  if (bare.is_call() && bare.entity && !bare.is_element_access()) {
    const Entity& function = *bare.entity;
    const bool may_hold_test =
        !function.definition && !function.is_system() && !function.name.starts_with("__");
    // `read_le32(file)` gives a number in the machine's order.
    const bool takes_number = !bare.arguments.empty() && number_width(bare.arguments.back()->type()) > 0;
    if (is_accessor_call(bare) ||
        (!takes_number && names_conversion(function.name) && has_word(function.name, "read get load peek")))
      return false;
    if (tests_.converts(function) || (may_hold_test && names_swap(function.name))) return true;
    if (function.cursor.kind != CXCursor_Constructor) return is_converted(function);
    return any_within(bare, [](const Node& part) { return names_conversion(part.callee()); });
  }
  const Entity* holder = holder_of(bare);
  return holder && is_converted(*holder) && !(bare.is_name() && is_counted_with(bare));
}

// A number may have some conversion far up among its sources, and still be in the machine's order here.
bool Outgoing::is_counted_with(const Node& use) const {
  const Entity& variable = *use.entity;
  if (!is_plain_variable(variable) || has_fixed_order(variable.type()) || is_converted_in_place(variable, 0))
    return false;
  const Nodes sources = sources_before(use);
  const auto is_converted_now = [&](const Node* source) {
    const Conversion* conversion = conversions_.that_gives(*source);
    return conversion ? !conversions_.is_computed(*source, 1) : tests_.is_decided(*source);
  };
  if (sources.empty() || std::ranges::any_of(sources, is_converted_now)) return false;
  const auto is_computed = [&](const Node* source) { return conversions_.is_computed(*source, 1); };
  const auto counts = [&](const Node* other) { return conversions_.use_as_number(*other) != nullptr; };
  return std::ranges::any_of(sources, is_computed) ||
         std::ranges::any_of(uses_after(variable, *sources[0]), counts);
}

bool Outgoing::is_converted_in_place(const Entity& entity, int depth) const {
  const auto converts = [&](const Node* use) {
    const Node& access = whole_access(*use);
    // A number that is stored through a pointer is only copied.
    const bool is_stored = access.parent->is(CXBinaryOperator_Assign) && !is_pointer(access.type());
    const Entity* alias =
        access.receiver && access.receiver->is_indirect() && !is_stored ? access.receiver : nullptr;
    const bool may_change =
        alias || is_pointer(access.type()) || is_record(access.type()) || access.is_assigned();
    if (!may_change) return false;
    if (tests_.governs(*use) || tests_.is_conditional_swap(*use)) return true;
    if (access.argument_index() && access.parent->entity) {
      const Entity& function = *access.parent->entity;
      const bool may_hold_test = !function.definition && !function.is_system();
      if (names_conversion(function.name) || (may_hold_test && names_swap(function.name))) return true;
      if (!alias && !as_copy(*access.parent) && incoming_.of_value(*use).kind == Fate::Converted) return true;
    }
    if (!alias || depth == kDeepestAlias) return false;
    const auto is_written_converted = [&](const Node* source) {
      const bool is_binding = source->argument_index() || source->parent->kind() == CXCursor_VarDecl;
      return !is_binding && source != &access && is_converted(*source);
    };
    return std::ranges::any_of(all_sources(*alias), is_written_converted) ||
           is_converted_in_place(*alias, depth + 1);
  };
  return in_place_.get(entity, depth,
                       [&] { return tests_.mentions(entity) || std::ranges::any_of(entity.uses, converts); });
}

bool Outgoing::is_converted(const Entity& entity) const {
  const auto [entry, is_new] = converted_.try_emplace(&entity, false);
  bool& answer = entry->second;
  if (!is_new) return answer;
  if (has_fixed_order(entity.type()) || (!entity.is_function() && is_converted_in_place(entity, 0)))
    return answer = true;
  if (entity.is_function()) {
    const auto has_fixed = [&](const Node* value) { return has_fixed_bytes(*value); };
    if (!std::ranges::all_of(entity.sources, has_fixed) && !tests_.is_decided(*entity.sources[0]))
      return false;
  }
  bool has_caller = false;
  bool all_callers_convert = true;
  for (const Node* source : all_sources(entity)) {
    if (!entity.is_parameter() || !source->argument_index()) {
      if (is_converted(*source)) return answer = true;
    } else {
      has_caller = true;
      all_callers_convert = all_callers_convert && has_fixed_bytes(*source);
    }
  }
  return answer = has_caller && all_callers_convert;
}

// Padding, or bytes that are passed on as they were read.
bool Outgoing::is_only_carried(const Entity& entity) const {
  if (entity.is_parameter() || entity.is_field() || !std::ranges::all_of(all_sources(entity), is_blank))
    return false;
  if (incoming_.is_filled_raw(entity)) return true;
  return entity.definition && std::ranges::all_of(entity.uses, [](const Node* use) {
           const Node& access = whole_access(*use);
           const Node* user = access.parent;
           const auto copy = as_copy(*user);
           return user->kind() == CXCursor_UnaryExpr || as_transfer(*user) ||
                  (copy && copy->from == &access) || is_one_of(user->callee(), "memset size") ||
                  (access.receiver && points_to_constant(access.receiver->type()));
         });
}

const Node* Outgoing::native_source(const Entity& entity) const {
  for (const Node* source : all_sources(entity)) {
    if (!is_blank(source) && !is_converted(*source)) return source;
  }
  return nullptr;
}

std::optional<NativeValue> Outgoing::native_field(CXType type) const {
  for (const Leaf& leaf : leaves_of(type)) {
    const Entity* field = leaf.depends_on_order() ? program_.find(leaf.field) : nullptr;
    if (!field || is_converted(*field)) continue;
    if (const Node* source = native_source(*field)) return NativeValue{source, field};
  }
  return std::nullopt;
}

std::optional<NativeValue> Outgoing::native_object(const Node& pointer, CXType type) const {
  if (has_fixed_order(element_of(type))) return std::nullopt;
  const Entity* holder = holder_of(pointer);
  const auto is_fixed_list = [&](const Node& part) {
    return part.kind() == CXCursor_InitListExpr &&
           std::ranges::all_of(part.children, [&](const Node* item) { return has_fixed_bytes(*item); });
  };
  if (!holder && any_within(pointer, is_fixed_list)) return std::nullopt;
  if (holder && !is_record(element_of(type))) {
    const Node* last = last_assignment(pointer);
    const auto may_fill = [](const Node* use) {
      return is_lent(use) && !points_to_constant(lent_pointer(*use)->type());
    };
    if (last && is_symmetric(*last) && std::ranges::none_of(holder->uses, may_fill)) return std::nullopt;
    const bool is_overwritten = last && !has_fixed_bytes(*last) && !is_converted_in_place(*holder, 0);
    if (is_overwritten) return NativeValue{last};
    if (is_converted(*holder) || is_only_carried(*holder)) return std::nullopt;
    return NativeValue{native_source(*holder)};
  }
  if (holder && is_converted_in_place(*holder, 0)) return std::nullopt;
  if (const auto native = native_field(type)) return native;
  const auto is_converted_field = [&](const Leaf& leaf) {
    const Entity* field = program_.find(leaf.field);
    return has_fixed_order(leaf.type) || (field && leaf.depends_on_order() && is_converted(*field));
  };
  if (std::ranges::any_of(leaves_of(type), is_converted_field)) return std::nullopt;
  if (holder && (is_converted(*holder) || is_only_carried(*holder))) return std::nullopt;
  return NativeValue{};
}

}  // namespace ldwhy::port
