// A field or variable that holds a fixed byte order, and is converted at every use but a few.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/format.hpp"

namespace ldwhy::port {
namespace {

// A field, a local variable or array, or the word that a macro casts out of bytes.
struct Slot {
  const Entity* entity = nullptr;
  Nodes accesses{};
  Nodes converted{};    // Those that take or give a conversion.
  Nodes unconverted{};  // Those that count as a number.
  bool is_little_endian = false;
  bool is_directed = false;  // The name of a conversion says which side has the fixed order.
  bool is_native = false;

  bool is_stored() const { return !is_native && !converted.empty() && converted.size() >= unconverted.size(); }
};

CXType record_of(const Entity& field) {
  return clang_getCursorType(clang_getCursorSemanticParent(field.cursor));
}

std::string key_of_record(CXType record) {
  return text_of(clang_getCursorUSR(clang_getTypeDeclaration(plain(record))));
}

bool may_be_stored(CXType record) { return !is_union(record) && may_be_format(record); }

bool is_packed(CXType record) { return size_of(record) > 1 && clang_Type_getAlignOf(record) == 1; }

class StoredFields {
 public:
  explicit StoredFields(Inspection& inspection) : inspection_(inspection), conversions_(inspection.conversions) {}

  void run() {
    for (const Node& node : inspection_.program.nodes()) collect(node);
    for (Slot& slot : slots_) sort_accesses(slot);
    for (const Slot& slot : slots_) {
      if (slot.entity && slot.entity->is_field()) tally(slot);
    }
    for (const Slot& slot : slots_) judge(slot);
  }

 private:
  struct Record {
    CXType type{};
    size_t stored = 0;  // Its fields that are, in either order.
    size_t little_endian = 0;
    size_t others = 0;
    bool has_native = false;
    const Node* example = nullptr;
  };

  template <class Key>
  Slot& slot_for(std::map<Key, Slot*>& known, const Key& key) {
    Slot*& slot = known[key];
    return *(slot = slot ? slot : &slots_.emplace_back());
  }

  void collect(const Node& node) {
    const CXType under = node.is_cast() ? plain(pointee_of(without_casts(node).type())) : CXType{};
    if (is_record(pointee_of(node.type())) && (is_byte(under) || (is_void(under) && clang_isConstQualifiedType(under) != 0)))
      overlays_.insert(key_of_record(pointee_of(node.type())));
    const bool is_element = node.is_element_access() && !node.is_call();
    if ((!node.is_name() && !is_element) || !node.parent || !is_integer(node.type())) return;
    if (is_element && without_implicit(*node.operand()).is_explicit_cast()) {
      const Node& cast = without_implicit(*node.operand());
      const std::optional<Place> spelled = cast.place_in_macro();
      if (spelled && takes_bytes(without_casts(cast)) && number_width(node.type()) > 1)
        slot_for(by_macro_, std::pair(spelled->file, spelled->offset)).accesses.push_back(&node);
      return;
    }
    const Entity* entity = holder_of(node);
    if (!entity || (!entity->is_field() && !entity->is_local())) return;
    if (number_width(node.type()) <= 1 && clang_Cursor_isBitField(entity->cursor) == 0) return;
    Slot& slot = slot_for(by_entity_, entity);
    slot.entity = entity;
    slot.accesses.push_back(&node);
  }

  void sort_write(Slot& slot, const Node& access, const Node& value) const {
    if (const Conversion* conversion = conversions_.that_gives(value)) {
      const bool is_in_place = slot.entity ? holder_of(*conversion->operand) == slot.entity
                                           : has(slot.accesses, &without_casts(*conversion->operand));
      const bool is_to_host = conversion->way == Conversion::ToHost && !conversions_.is_computed(*conversion->operand);
      slot.is_native |= is_in_place || is_to_host;
      add_converted(slot, access, *conversion);
    } else if (!inspection_.outgoing.has_fixed_bytes(value) && !inspection_.tests.is_decided(access) &&
               (conversions_.is_computed(value) || value.integer_value() ||
                without_casts(value).kind() == CXCursor_DeclRefExpr || without_casts(value).is_call())) {
      slot.unconverted.push_back(&access);
    }
  }

  static void add_converted(Slot& slot, const Node& access, const Conversion& conversion) {
    // A macro may evaluate its argument several times.
    if (slot.converted.empty() || slot.converted.back()->extent() != access.extent() || !slot.entity)
      slot.converted.push_back(&access);
    slot.is_little_endian |= conversion.is_little_endian;
    slot.is_directed |= conversion.way != Conversion::Either;
  }

  void sort_accesses(Slot& slot) const {
    for (const Node* access : slot.accesses) {
      const Node& whole = with_implicit(*access);
      if (whole.is_assigned()) {
        sort_write(slot, *access, whole.sibling());
      } else if (whole.parent->is(CXUnaryOperator_AddrOf)) {
        const Node& pointer = with_casts(*whole.parent);
        const std::string_view callee = pointer.parent->callee();
        slot.is_native |= names_swap(callee) || names_conversion(callee) || inspection_.tests.governs(*access);
      } else if (const Conversion* conversion = conversions_.that_takes(*access)) {
        slot.is_native |= conversion->way == Conversion::FromHost && !conversions_.use_as_number(*conversion->result);
        add_converted(slot, *access, *conversion);
      } else if (conversions_.use_as_number(*access)) {
        slot.unconverted.push_back(access);
      }
    }
    if (!slot.entity || (slot.converted.empty() && !slot.entity->is_field())) return;
    const auto is_computed = [&](const Node* value) {
      return value->parent->kind() == CXCursor_VarDecl && conversions_.is_computed(*value);
    };
    slot.is_native |= std::ranges::any_of(slot.entity->sources, is_computed) ||
                      (!slot.converted.empty() && inspection_.tests.mentions(*slot.entity));
  }

  // With a conversion that works both ways, only the place of a field says which side has the fixed order.
  bool is_stored(const Slot& slot) const {
    if (!slot.is_stored()) return false;
    if (slot.is_directed || !slot.entity) return true;
    return slot.entity->is_field() ? is_packed(record_of(*slot.entity)) || overlays_.contains(key_of_record(record_of(*slot.entity)))
                                   : inspection_.incoming.is_filled_raw(*slot.entity);
  }

  void tally(const Slot& slot) {
    const std::string key = key_of(*slot.entity);
    Record& record = records_[key_of_record(record_of(*slot.entity))];
    record.type = record_of(*slot.entity);
    record.has_native |= slot.is_native;
    if (is_stored(slot)) {
      ++record.stored;
      record.little_endian += slot.is_little_endian ? 1 : 0;
      record.example = slot.converted[0];
    } else if (!slot.unconverted.empty() && number_width(element_of(slot.entity->type())) > 1) {
      ++record.others;
    }
    if (key.empty()) return;
    auto& traits = inspection_.testimony.traits;
    if (slot.is_native) traits.emplace(key, Trait::Native);
    if (!slot.converted.empty() || slot.is_native) traits.emplace(key, Trait::Converted);
    if (is_stored(slot) && slot.is_little_endian) traits.emplace(key, Trait::LittleEndian);
  }

  void report(const Slot& slot, const Nodes& uses, const Node* example, std::vector<Proviso> provisos = {}) {
    const std::string name = slot.entity ? slot.entity->name : "";
    const long long bits = 8 * number_width(slot.accesses[0]->type());
    if (slot.entity && slot.entity->is_field())
      provisos.push_back({{key_of(*slot.entity)}, Trait::Native, Proviso::Here, false});
    for (const Node* use : uses) {
      if (inspection_.tests.governs_callers(*use)) continue;
      Warning warning{.cause = Cause::ByteOrder,
                      .message = fact::is_used_unconverted(name),
                      .remedies = {remedy::convert_like_the_rest(slot.is_little_endian || slot.converted.empty(), bits)},
                      .provisos = provisos};
      if (example) warning.evidence = {fact::is_converted_at(fact_of_place(example->place().location()))};
      warning.evidence.push_back(fact::bytes_are_reversed_on(inspection_.machine.name));
      if (slot.entity) warning.subject = Place::of(clang_getCursorLocation(slot.entity->cursor));
      inspection_.warn(*use, std::move(warning));
    }
  }

  void judge_bit_field(const Slot& slot, const Record& record) {
    const int bits = clang_getFieldDeclBitWidth(slot.entity->cursor);
    if (bits % 8 == 0 || record.stored == 0 || record.has_native || !may_be_stored(record.type) ||
        !slot.entity->definition || inspection_.tests.governs(*slot.entity->definition))
      return;
    inspection_.warn(*slot.entity->definition,
                     {.cause = Cause::ByteOrder,
                      .message = fact::stored_struct_has_bit_fields(name_of(record.type)),
                      .remedies = {remedy::use_masks()},
                      .evidence = {fact::is_converted_at(fact_of_place(record.example->place().location())),
                                   fact::bits_fill_from_other_end(inspection_.machine.name)},
                      .subject = Place::of(clang_getCursorLocation(clang_getTypeDeclaration(plain(record.type))))});
  }

  void judge(const Slot& slot) {
    const bool is_field = slot.entity && slot.entity->is_field();
    const Record* record = is_field ? &records_.at(key_of_record(record_of(*slot.entity))) : nullptr;
    if (is_field && clang_Cursor_isBitField(slot.entity->cursor) != 0) return judge_bit_field(slot, *record);
    if (slot.unconverted.empty() || slot.is_native) return;
    const Node* example = slot.converted.empty() ? nullptr : slot.converted[0];
    if ((is_stored(slot) && slot.is_little_endian) || has_little_endian_type(slot.accesses[0]->type()))
      return report(slot, slot.unconverted, example);
    if (is_stored(slot) || has_fixed_order(slot.accesses[0]->type())) {
      // On x86 too its bytes are reversed, so only a constant that was reversed by hand can be meant.
      Nodes uses = slot.unconverted;
      std::erase_if(uses, [&](const Node* use) {
        const Node& whole = with_implicit(*use);
        return whole.is_assigned() ? !whole.sibling().integer_value() : !conversions_.meets_constant(*use);
      });
      return report(slot, uses, example);
    }
    if (!is_field || record->has_native || !may_be_stored(record->type)) return;
    if (record->little_endian >= record->others && !inspection_.tests.mentions(*slot.entity))
      return report(slot, slot.unconverted, record->example);
    if (slot.converted.empty() && !slot.entity->is_system())
      report(slot, slot.unconverted, nullptr, {{{key_of(*slot.entity)}, Trait::LittleEndian}});
  }

  Inspection& inspection_;
  const Conversions& conversions_;
  std::deque<Slot> slots_;
  std::map<const Entity*, Slot*> by_entity_;
  std::map<std::pair<CXFile, unsigned>, Slot*> by_macro_;
  std::map<std::string, Record> records_;
  std::set<std::string> overlays_;  // The structs that are laid over bytes.
};

}  // namespace

void check_stored_fields(Inspection& inspection) { StoredFields(inspection).run(); }

}  // namespace ldwhy::port
