// A field or variable that holds a fixed byte order, and is converted at every use but a few.

#include "port/checks/inspection.hpp"
#include "port/flow/passing.hpp"
#include "port/flow/testimony.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kMostUsesOnSpec = 4;

// An access that treats the slot as a number in the machine's order.
struct Use {
  const Node* node;
  const Entity* other_field = nullptr;  // What it is copied to or from, if that is the only sign.
};
using Uses = std::vector<Use>;

Uses counting_uses(const Slot& slot) {
  Uses uses;
  for (const SlotAccess& access : slot.unconverted) uses.push_back({access.node});
  return uses;
}

// `port >> 8 | port << 8`
bool is_swap_by_hand(const Node& value) {
  const auto has = [&](CXBinaryOperatorKind shift) {
    return any_within(
        value, [&](const Node& part) { return part.is(shift) && part.children[1]->integer_value() == 8; });
  };
  return has(CXBinaryOperator_Shl) && has(CXBinaryOperator_Shr);
}

class StoredFields {
 public:
  StoredFields(Inspection& inspection, const Slots& slots)
      : inspection_(inspection),
        slots_(slots),
        passing_(slots_, inspection.tests, inspection.incoming, inspection.conversions) {}

  void run() {
    for (const auto& [key, group] : slots_.groups()) testify(group);
    for (const Slot& slot : slots_.all()) judge(slot);
  }

 private:
  Uses all_uses(const Slot& slot, size_t most = SIZE_MAX) const {
    Uses uses = counting_uses(slot);
    for (const SlotAccess& access : slot.undecided) {
      if (uses.size() >= most) break;
      if (const auto end = passing_.native_end(access)) uses.push_back({access.node, end->field});
    }
    if (uses.size() > most) uses.erase(uses.begin() + static_cast<ptrdiff_t>(most), uses.end());
    return uses;
  }

  // The fields that serve as numbers and are not converted.
  size_t count_others(const SlotGroup& group) {
    const auto is_other = [&](const Slot* field) {
      return !slots_.is_stored(*field) && field->reversals.empty() && number_width(field->type) > 1 &&
             !all_uses(*field, 1).empty();
    };
    const auto [entry, is_new] = others_.try_emplace(&group);
    if (is_new) entry->second = static_cast<size_t>(std::ranges::count_if(group.fields, is_other));
    return entry->second;
  }

  bool is_little_endian_format(const SlotGroup& group) {
    return group.may_be_format && !group.has_native && group.little_endian > 0 &&
           group.little_endian >= count_others(group);
  }

  void testify(const SlotGroup& group) {
    auto& traits = inspection_.testimony.traits;
    for (const Slot* slot : group.fields) {
      const std::string key = key_of(*slot->entity);
      if (key.empty()) continue;
      if (slot->is_native) traits.emplace(key, Trait::Native);
      if (slot->may_be_fixed) traits.emplace(key, Trait::MayBeFixed);
      if (!slot->converted.empty() || slot->is_native) traits.emplace(key, Trait::Converted);
      if (slots_.is_stored(*slot) && slot->is_little_endian) traits.emplace(key, Trait::LittleEndian);
    }
    if (group.little_endian > 1 && is_little_endian_format(group))
      traits.emplace(group.key, Trait::LittleEndian);
  }

  void report(const Slot& slot, const Uses& uses, const Nodes& examples, std::vector<Proviso> provisos = {}) {
    const std::string name = slot.entity ? slot.entity->name : "";
    const bool is_little_endian = slot.is_little_endian || slot.converted.empty();
    if (slot.is_field() && !has_little_endian_type(slot.type))
      provisos.push_back({{key_of(*slot.entity)}, Trait::Native, Proviso::Here, false});
    for (const auto& [use, other_field] : uses) {
      if (inspection_.tests.governs_callers(*use)) continue;
      Warning warning{
          .cause = Cause::ByteOrder,
          .message = fact::is_used_unconverted(name),
          .remedies = {remedy::convert_like_the_rest(is_little_endian, 8 * number_width(use->type()))},
          .provisos = provisos};
      if (other_field)
        warning.provisos.push_back({{key_of(*other_field)}, Trait::MayBeFixed, Proviso::Here, false});
      warning.evidence = {examples.empty()
                              ? fact::is_known_as_stored(has_fixed_order(slot.type))
                              : fact::is_converted_at(fact_of_place(examples[0]->place().location()))};
      // Where the others are converted in place, the line that is missing belongs among them.
      if (examples.size() > 1) warning.related = examples;
      warning.evidence.push_back(fact::bytes_are_reversed_on(inspection_.machine.name));
      if (slot.entity) warning.subject = slot.entity->place();
      inspection_.warn(*use, std::move(warning));
    }
  }

  void judge_bit_field(const Slot& slot, const SlotGroup& group) {
    const int bits = clang_getFieldDeclBitWidth(slot.entity->cursor);
    if (bits % 8 == 0 || group.stored == 0 || group.has_native ||
        (!is_packed(group.type) && group.stored < count_others(group)) || !group.may_be_format ||
        !slot.entity->definition || inspection_.tests.governs(*slot.entity->definition))
      return;
    inspection_.warn(
        *slot.entity->definition,
        {.cause = Cause::ByteOrder,
         .message = fact::stored_struct_has_bit_fields(name_of(group.type)),
         .remedies = {remedy::use_masks()},
         .evidence = {fact::is_converted_at(fact_of_place(group.example->place().location())),
                      fact::bits_fill_from_other_end(inspection_.machine.name)},
         .subject = Place::of(clang_getCursorLocation(clang_getTypeDeclaration(plain(group.type))))});
  }

  // On x86 too its bytes are reversed, so only what was reversed by hand can be meant.
  void judge_big_endian(const Slot& slot, const Nodes& example) {
    Uses uses;
    for (const auto& [node, written] : slot.unconverted) {
      if (written ? written->integer_value() || is_swap_by_hand(*written)
                  : inspection_.conversions.meets_constant(*node))
        uses.push_back({node});
    }
    report(slot, uses, example);
  }

  // The others of its struct are converted in place.
  void judge_left_out(const Slot& slot, const SlotGroup& group) {
    const auto is_read_only = slot.entity->sources.empty() && slot.entity->element_sources.empty();
    if (!slot.converted.empty() || !is_read_only || !group.may_be_format || slot.entity->is_system() ||
        group.reversals.size() < 2 * count_others(group) || inspection_.tests.mentions(*slot.entity))
      return;
    report(slot, all_uses(slot), group.reversals,
           {{{key_of(*slot.entity)}, Trait::Converted, Proviso::Here, false}});
  }

  void judge_by_neighbours(const Slot& slot, const SlotGroup& group) {
    if (group.reversals.size() > 1) return judge_left_out(slot, group);
    if (group.has_native || !group.may_be_format) return;
    if (inspection_.tests.mentions(*slot.entity)) return;
    if (is_little_endian_format(group) && (slot.converted.empty() || slot.is_directed))
      return report(slot, all_uses(slot), {group.example});
    if (!slot.converted.empty() || slot.entity->is_system()) return;
    if (group.outer.size() == 1 && is_little_endian_format(**group.outer.begin()))
      return report(slot, all_uses(slot), {(*group.outer.begin())->example});
    // Another file may show that it is stored. Few fields are, so a few uses have to do.
    report(slot, all_uses(slot, kMostUsesOnSpec), {},
           {{{key_of(*slot.entity), group.key}, Trait::LittleEndian}});
  }

  void judge(const Slot& slot) {
    if (slot.is_field() && clang_Cursor_isBitField(slot.entity->cursor) != 0)
      return judge_bit_field(slot, slots_.group_of(slot));
    if ((slot.unconverted.empty() && slot.undecided.empty()) || slot.is_native) return;
    const Nodes example = slot.converted.empty() ? Nodes() : Nodes{slot.converted[0]};
    if (has_little_endian_type(slot.type)) return report(slot, all_uses(slot), example);
    if (slots_.is_stored(slot) && slot.is_little_endian) {
      const Uses uses = all_uses(slot);
      return report(slot, slot.converted.size() >= uses.size() ? uses : counting_uses(slot), example);
    }
    if (slots_.is_stored(slot) || has_fixed_order(slot.type)) return judge_big_endian(slot, example);
    if (slot.is_field()) judge_by_neighbours(slot, slots_.group_of(slot));
  }

  Inspection& inspection_;
  const Slots& slots_;
  Passing passing_;
  std::map<const SlotGroup*, size_t> others_;
};

}  // namespace

void check_stored_fields(Inspection& inspection, const Slots& slots) {
  StoredFields(inspection, slots).run();
}

}  // namespace ldwhy::port
