#include "port/flow/slots.hpp"

#include "port/flow/calls.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// The struct that has `field`, which for one of an unnamed struct or union is that around it.
CXType record_around(const Entity& field) {
  CXCursor record = clang_getCursorSemanticParent(field.cursor);
  for (CXCursor outer = clang_getCursorSemanticParent(record);
       clang_Cursor_isAnonymous(record) != 0 && is_record(clang_getCursorType(outer));
       outer = clang_getCursorSemanticParent(record))
    record = outer;
  return clang_getCursorType(record);
}

bool is_whole_number(CXType type) { return is_integer(type) || plain(type).kind == CXType_Enum; }

// The result of a call, or a variable that is not merely a copy of some field.
bool is_given_number(const Node& value) {
  const auto is_copy = [](const Node* source) {
    return without_casts(*source).kind() == CXCursor_MemberRefExpr ||
           without_casts(*source).is_element_access();
  };
  return value.is_call() || (value.kind() == CXCursor_DeclRefExpr && value.entity &&
                             std::ranges::none_of(value.entity->sources, is_copy));
}

// `sizeof size == 2 ? bswap_16(size) : bswap_32(size)`
bool is_swap_of(const Node& value, const Entity* holder) {
  const Node& bare = without_casts(value);
  if (bare.kind() == CXCursor_ConditionalOperator)
    return std::ranges::any_of(bare.children, [&](const Node* side) { return is_swap_of(*side, holder); });
  return names_swap(bare.callee()) && bare.arguments.size() == 1 && holder_of(*bare.arguments[0]) == holder;
}

bool initialises_field(const Node& value) {
  const Node* outer = value.parent;
  const bool is_designated = outer && outer->kind() == CXCursor_UnexposedExpr && outer->parent;
  return value.receiver && value.receiver->is_field() && outer &&
         (is_designated ? outer->parent : outer)->kind() == CXCursor_InitListExpr;
}

void add_converted(Slot& slot, const Node& access, const Conversion& conversion) {
  // A macro may evaluate its argument several times.
  if (slot.converted.empty() || slot.converted.back()->extent() != access.extent() || !slot.entity)
    slot.converted.push_back(&access);
  slot.is_little_endian |= conversion.is_little_endian;
  slot.is_directed |= conversion.way != Conversion::Either;
}

}  // namespace

Slots::Slots(const Program& program, const OrderTests& tests, const Incoming& incoming,
             const Outgoing& outgoing, const Conversions& conversions)
    : program_(program), tests_(tests), incoming_(incoming), outgoing_(outgoing), conversions_(conversions) {
  for (const Node& node : program.nodes()) collect(node);
  for (Slot& slot : slots_) {
    sort_accesses(slot);
    if (slot.is_field()) add_to_group(slot);
  }
  for (const auto& [field, keys] : containers_) {
    const auto inner = groups_.find(keys.first);
    const auto outer = groups_.find(keys.second);
    if (inner != groups_.end() && outer != groups_.end() && inner != outer)
      inner->second.outer.insert(&outer->second);
  }
}

Slot& Slots::slot_of(const Entity& entity, CXType type) {
  Slot*& slot = by_entity_[&entity];
  if (!slot) slot = &slots_.emplace_back(Slot{&entity, type});
  return *slot;
}

void Slots::collect_cast_word(const Node& word, const Node& cast) {
  if (number_width(word.type()) <= 1) return;
  const std::optional<Place> spelled = cast.place_in_macro();
  const Entity* buffer = holder_of(cast);
  const bool is_alone = has_fixed_order(word.type()) || (!spelled && !buffer);
  if (!is_alone && !takes_bytes(without_casts(cast))) return;
  using Key = std::pair<const void*, unsigned>;
  Slot*& slot = by_macro_or_buffer_[is_alone  ? Key(&word, 0)
                                    : spelled ? Key(spelled->file, spelled->offset)
                                              : Key(buffer, 0)];
  if (!slot) slot = &slots_.emplace_back(Slot{nullptr, word.type()});
  const Node& whole = with_implicit(word);
  slot->accesses.push_back({&word, whole.is_assigned() ? &whole.sibling() : nullptr});
}

void Slots::collect(const Node& node) {
  const CXType under = node.is_cast() ? plain(pointee_of(without_casts(node).type())) : CXType{};
  if (is_record(pointee_of(node.type())) &&
      (is_byte(under) || (is_void(under) && clang_isConstQualifiedType(under) != 0)))
    overlays_.insert(key_of_record(pointee_of(node.type())));
  if (node.kind() == CXCursor_MemberRefExpr && node.entity && node.entity->is_field() &&
      is_record(element_of(node.type())) && !containers_.contains(node.entity))
    containers_[node.entity] = {key_of_record(element_of(node.type())),
                                key_of_record(record_around(*node.entity))};
  if (initialises_field(node) && is_whole_number(node.receiver->type()) &&
      number_width(node.receiver->type()) > 1)
    slot_of(*node.receiver, node.receiver->type()).accesses.push_back({&node, &node});
  const bool is_element = node.is_element_access() && !node.is_call();
  if ((!node.is_name() && !is_element) || !node.parent || !is_whole_number(node.type())) return;
  if (is_element && without_implicit(*node.operand()).is_explicit_cast())
    return collect_cast_word(node, without_implicit(*node.operand()));
  const Entity* entity = holder_of(node);
  if (!entity || (!entity->is_field() && !entity->is_local() && !entity->is_parameter())) return;
  if (number_width(node.type()) <= 1 && clang_Cursor_isBitField(entity->cursor) == 0) return;
  const Node& whole = with_implicit(node);
  slot_of(*entity, node.type()).accesses.push_back({&node, whole.is_assigned() ? &whole.sibling() : nullptr});
}

void Slots::sort_write(Slot& slot, const SlotAccess& write) const {
  const Node& value = *write.written;
  if (const Conversion* conversion = conversions_.that_gives(value)) {
    const bool is_in_place =
        slot.entity ? holder_of(*conversion->operand) == slot.entity
                    : has(slot.accesses, &without_casts(*conversion->operand), &SlotAccess::node);
    const bool is_to_host =
        conversion->way == Conversion::ToHost && !conversions_.is_computed(*conversion->operand);
    slot.is_native |= is_in_place || is_to_host;
    slot.may_be_fixed |= is_in_place || !is_to_host;
    if (is_in_place && conversion->is_little_endian) slot.reversals.push_back(write.node);
    return add_converted(slot, *write.node, *conversion);
  }
  if (tests_.is_decided(*write.node) || tests_.may_be_converted_in_macro(without_casts(value))) return;
  const bool is_constant = value.integer_value().has_value();
  const bool is_number =
      !outgoing_.has_fixed_bytes(value) &&
      (is_constant ? conversions_.is_ordered_constant(value)
                   : conversions_.is_computed(value) || is_given_number(without_casts(value)));
  if (is_number || !is_constant) (is_number ? slot.unconverted : slot.undecided).push_back(write);
}

void Slots::sort_read(Slot& slot, const Node& access) const {
  if (const Node* pointer = lent_pointer(access)) {
    const std::string_view callee = pointer->parent->callee();
    if (names_swap(callee) || names_conversion(callee)) slot.reversals.push_back(&access);
    slot.is_native |= tests_.governs(access);
  } else if (const Conversion* conversion = conversions_.that_takes(access)) {
    const bool gives_number = conversions_.use_as_number(*conversion->result) != nullptr;
    const bool is_from_host = conversion->way == Conversion::FromHost && !gives_number;
    slot.is_directed |= gives_number;
    slot.may_be_fixed |= !is_from_host;
    // A swap that depends on the file says nothing of a fixed order.
    slot.is_native |=
        is_from_host || (conversion->way == Conversion::Either && tests_.is_conditional_swap(access));
    add_converted(slot, access, *conversion);
  } else if (tests_.is_conditional_swap(access)) {
    slot.is_native = slot.may_be_fixed = true;
  } else if (!tests_.may_be_converted_in_macro(access)) {
    (conversions_.use_as_number(access) ? slot.unconverted : slot.undecided).push_back({&access});
  }
}

// `SWAP32(header->size);`
bool Slots::is_in_swap_macro(const Node& access) const {
  const Node& whole = with_casts(access);
  if (!whole.is_assigned() && !whole.parent->is(CXUnaryOperator_AddrOf)) return false;
  const auto use = program_.unit().text(access.place().file).invocation_before(access.extent().first);
  return use && (names_swap(use->name) || names_conversion(use->name));
}

void Slots::sort_accesses(Slot& slot) const {
  for (const SlotAccess& access : slot.accesses) {
    if (is_in_swap_macro(*access.node) ||
        (slot.entity && access.written && is_swap_of(*access.written, slot.entity)))
      slot.reversals.push_back(access.node);
    access.written ? sort_write(slot, access) : sort_read(slot, *access.node);
  }
  slot.is_native |= !slot.reversals.empty();
  slot.may_be_fixed |= !slot.reversals.empty() || has_fixed_order(slot.type);
  if (!slot.entity || (slot.converted.empty() && !slot.is_field())) return;
  const auto is_computed = [&](const Node* value) {
    return value->parent->kind() == CXCursor_VarDecl && conversions_.is_computed(*value);
  };
  slot.is_native |= std::ranges::any_of(slot.entity->sources, is_computed) ||
                    (!slot.converted.empty() && tests_.mentions(*slot.entity));
}

bool Slots::is_stored(const Slot& slot) const {
  if (slot.is_native || slot.converted.empty() || slot.converted.size() < slot.unconverted.size())
    return false;
  if (slot.is_directed || !slot.entity) return true;
  // With a conversion that works both ways, only the place of a field says which side has the fixed order.
  return slot.is_field() ? (slot.entity->sources.empty() && slot.entity->element_sources.empty()) ||
                               is_packed(slot.entity->record()) ||
                               overlays_.contains(key_of_record(slot.entity->record()))
                         : incoming_.is_filled_raw(*slot.entity);
}

void Slots::add_to_group(const Slot& slot) {
  const CXType record = record_around(*slot.entity);
  const auto [entry, is_new] = groups_.try_emplace(key_of_record(record));
  SlotGroup& group = entry->second;
  // The members of a union say nothing of each other.
  if (is_new)
    group = {
        .type = record, .key = entry->first, .may_be_format = may_be_format(record) && !is_union(record)};
  group_of_[&slot] = &group;
  group.fields.push_back(&slot);
  group.has_native |= slot.is_native;
  group.may_be_fixed |= slot.may_be_fixed;
  if (!slot.reversals.empty()) group.reversals.push_back(slot.reversals[0]);
  if (!is_stored(slot)) return;
  ++group.stored;
  group.little_endian += slot.is_little_endian ? 1 : 0;
  group.example = slot.converted[0];
}

bool Slots::may_be_fixed(const Entity& entity) const {
  const auto found = by_entity_.find(&entity);
  if (has_fixed_order(element_of(entity.type())) || tests_.mentions(entity)) return true;
  if (found == by_entity_.end()) return false;
  const Slot& slot = *found->second;
  if (slot.may_be_fixed || !slot.is_field() || slot.is_native) return slot.may_be_fixed;
  return group_of(slot).may_be_fixed && group_of(slot).may_be_format;
}

}  // namespace ldwhy::port
