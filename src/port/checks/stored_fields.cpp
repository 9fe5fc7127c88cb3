// A field or variable that holds a fixed byte order, and is converted at every use but a few.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kMostUsesOnSpec = 4;

// A field, a local variable or array, or the word that a macro casts out of bytes.
struct Slot {
  const Entity* entity = nullptr;
  Nodes accesses{};
  Nodes converted{};    // Those that take or give a conversion.
  Nodes unconverted{};  // Those that count as a number.
  Nodes handed_on{};    // Those that are returned, or passed to another file.
  Nodes reversals{};    // Those that convert it in place.
  bool is_little_endian = false;
  // A conversion's name, or the use of its result, says which side has the fixed order.
  bool is_directed = false;
  bool is_native = false;

  bool is_stored() const {
    return !is_native && !converted.empty() && converted.size() >= unconverted.size();
  }
};

std::string key_of_record(CXType record) {
  return text_of(clang_getCursorUSR(clang_getTypeDeclaration(plain(record))));
}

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

class StoredFields {
 public:
  explicit StoredFields(Inspection& inspection)
      : inspection_(inspection), conversions_(inspection.conversions) {}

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
    Nodes reversals{};  // One for each field that is converted in place.
    const Node* example = nullptr;
  };

  template <class Key>
  Slot& slot_for(std::map<Key, Slot*>& known, const Key& key) {
    Slot*& slot = known[key];
    return *(slot = slot ? slot : &slots_.emplace_back());
  }

  void collect(const Node& node) {
    const CXType under = node.is_cast() ? plain(pointee_of(without_casts(node).type())) : CXType{};
    if (is_record(pointee_of(node.type())) &&
        (is_byte(under) || (is_void(under) && clang_isConstQualifiedType(under) != 0)))
      overlays_.insert(key_of_record(pointee_of(node.type())));
    const bool is_element = node.is_element_access() && !node.is_call();
    if ((!node.is_name() && !is_element) || !node.parent ||
        (!is_integer(node.type()) && plain(node.type()).kind != CXType_Enum))
      return;
    if (is_element && without_implicit(*node.operand()).is_explicit_cast()) {
      const Node& cast = without_implicit(*node.operand());
      const std::optional<Place> spelled = cast.place_in_macro();
      if (spelled && takes_bytes(without_casts(cast)) && number_width(node.type()) > 1)
        slot_for(by_macro_, std::pair(spelled->file, spelled->offset)).accesses.push_back(&node);
      return;
    }
    const Entity* entity = holder_of(node);
    if (!entity || (entity->is_field() ? is_union(entity->record()) : !entity->is_local())) return;
    if (number_width(node.type()) <= 1 && clang_Cursor_isBitField(entity->cursor) == 0) return;
    Slot& slot = slot_for(by_entity_, entity);
    slot.entity = entity;
    slot.accesses.push_back(&node);
  }

  void sort_write(Slot& slot, const Node& access, const Node& value) const {
    if (const Conversion* conversion = conversions_.that_gives(value)) {
      const bool is_in_place = slot.entity ? holder_of(*conversion->operand) == slot.entity
                                           : has(slot.accesses, &without_casts(*conversion->operand));
      const bool is_to_host =
          conversion->way == Conversion::ToHost && !conversions_.is_computed(*conversion->operand);
      slot.is_native |= is_in_place || is_to_host;
      if (is_in_place && conversion->is_little_endian) slot.reversals.push_back(&access);
      add_converted(slot, access, *conversion);
    } else if (!inspection_.outgoing.has_fixed_bytes(value) && !inspection_.tests.is_decided(access) &&
               (value.integer_value()
                    ? conversions_.is_ordered_constant(value)
                    : conversions_.is_computed(value) || is_given_number(without_casts(value)))) {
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

  // `SWAP32(header->size);`
  bool is_in_swap_macro(const Node& access) const {
    const Node& whole = with_casts(access);
    if (!whole.is_assigned() && !whole.parent->is(CXUnaryOperator_AddrOf)) return false;
    const auto use =
        inspection_.program.unit().text(access.place().file).invocation_before(access.extent().first);
    return use && (names_swap(use->name) || names_conversion(use->name));
  }

  void sort_accesses(Slot& slot) const {
    for (const Node* access : slot.accesses) {
      const Node& whole = with_implicit(*access);
      if (is_in_swap_macro(*access) ||
          (slot.entity && whole.is_assigned() && is_swap_of(whole.sibling(), slot.entity)))
        slot.reversals.push_back(access);
      if (whole.is_assigned()) {
        sort_write(slot, *access, whole.sibling());
      } else if (whole.parent->is(CXUnaryOperator_AddrOf)) {
        const Node& pointer = with_casts(*whole.parent);
        const std::string_view callee = pointer.parent->callee();
        if (names_swap(callee) || names_conversion(callee)) slot.reversals.push_back(access);
        slot.is_native |= inspection_.tests.governs(*access);
      } else if (const Conversion* conversion = conversions_.that_takes(*access)) {
        const bool gives_number = conversions_.use_as_number(*conversion->result) != nullptr;
        slot.is_native |= conversion->way == Conversion::FromHost && !gives_number;
        slot.is_directed |= gives_number;
        // A swap that depends on the file says nothing of a fixed order.
        slot.is_native |=
            conversion->way == Conversion::Either && inspection_.tests.is_conditional_swap(*access);
        add_converted(slot, *access, *conversion);
      } else if (conversions_.use_as_number(*access)) {
        slot.unconverted.push_back(access);
      } else if (conversions_.handover_of(*access)) {
        slot.handed_on.push_back(access);
      }
    }
    slot.is_native |= !slot.reversals.empty();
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
    return slot.entity->is_field()
               ? is_packed(slot.entity->record()) || overlays_.contains(key_of_record(slot.entity->record()))
               : inspection_.incoming.is_filled_raw(*slot.entity);
  }

  void tally(const Slot& slot) {
    const std::string key = key_of(*slot.entity);
    Record& record = records_[key_of_record(slot.entity->record())];
    record.type = slot.entity->record();
    record.has_native |= slot.is_native;
    if (!slot.reversals.empty()) record.reversals.push_back(slot.reversals[0]);
    if (is_stored(slot)) {
      ++record.stored;
      record.little_endian += slot.is_little_endian ? 1 : 0;
      record.example = slot.converted[0];
    } else if (!slot.unconverted.empty() && slot.reversals.empty() &&
               number_width(element_of(slot.entity->type())) > 1) {
      ++record.others;
    }
    if (key.empty()) return;
    auto& traits = inspection_.testimony.traits;
    if (slot.is_native) traits.emplace(key, Trait::Native);
    if (!slot.converted.empty() || slot.is_native) traits.emplace(key, Trait::Converted);
    if (is_stored(slot) && slot.is_little_endian) traits.emplace(key, Trait::LittleEndian);
  }

  void report(const Slot& slot, const Nodes& uses, const Nodes& examples,
              std::vector<Proviso> provisos = {}) {
    const std::string name = slot.entity ? slot.entity->name : "";
    const long long bits = 8 * number_width(slot.accesses[0]->type());
    if (slot.entity && slot.entity->is_field())
      provisos.push_back({{key_of(*slot.entity)}, Trait::Native, Proviso::Here, false});
    for (const Node* use : uses) {
      if (inspection_.tests.governs_callers(*use)) continue;
      Warning warning{
          .cause = Cause::ByteOrder,
          .message = fact::is_used_unconverted(name),
          .remedies = {remedy::convert_like_the_rest(slot.is_little_endian || slot.converted.empty(), bits)},
          .provisos = provisos};
      warning.evidence = {examples.empty()
                              ? fact::is_known_as_stored(has_fixed_order(slot.accesses[0]->type()))
                              : fact::is_converted_at(fact_of_place(examples[0]->place().location()))};
      // Where the others are converted in place, the line that is missing belongs among them.
      if (examples.size() > 1) warning.related = examples;
      warning.evidence.push_back(fact::bytes_are_reversed_on(inspection_.machine.name));
      if (slot.entity) warning.subject = slot.entity->place();
      inspection_.warn(*use, std::move(warning));
    }
  }

  void judge_bit_field(const Slot& slot, const Record& record) {
    const int bits = clang_getFieldDeclBitWidth(slot.entity->cursor);
    if (bits % 8 == 0 || record.stored == 0 || record.has_native || !may_be_format(record.type) ||
        !slot.entity->definition || inspection_.tests.governs(*slot.entity->definition))
      return;
    inspection_.warn(
        *slot.entity->definition,
        {.cause = Cause::ByteOrder,
         .message = fact::stored_struct_has_bit_fields(name_of(record.type)),
         .remedies = {remedy::use_masks()},
         .evidence = {fact::is_converted_at(fact_of_place(record.example->place().location())),
                      fact::bits_fill_from_other_end(inspection_.machine.name)},
         .subject = Place::of(clang_getCursorLocation(clang_getTypeDeclaration(plain(record.type))))});
  }

  // The others of its struct are converted in place, and nothing but a file gives this one a value.
  void judge_left_out(const Slot& slot, const Record& record) {
    const auto is_read_only = slot.entity->sources.empty() && slot.entity->element_sources.empty();
    if (record.reversals.size() < 2 * record.others || !slot.converted.empty() || !is_read_only ||
        !may_be_format(record.type) || slot.entity->is_system() || inspection_.tests.mentions(*slot.entity))
      return;
    report(slot, slot.unconverted, record.reversals,
           {{{key_of(*slot.entity)}, Trait::Converted, Proviso::Here, false}});
  }

  void judge(const Slot& slot) {
    const bool is_field = slot.entity && slot.entity->is_field();
    const Record* record = is_field ? &records_.at(key_of_record(slot.entity->record())) : nullptr;
    if (is_field && clang_Cursor_isBitField(slot.entity->cursor) != 0) return judge_bit_field(slot, *record);
    if ((slot.unconverted.empty() && slot.handed_on.empty()) || slot.is_native) return;
    const Nodes example = slot.converted.empty() ? Nodes() : Nodes{slot.converted[0]};
    Nodes all_uses = slot.unconverted;
    if (is_field) append(all_uses, slot.handed_on);
    if (is_stored(slot) && slot.is_little_endian)
      return report(slot, slot.converted.size() >= all_uses.size() ? all_uses : slot.unconverted, example);
    if (has_little_endian_type(slot.accesses[0]->type())) return report(slot, slot.unconverted, example);
    if (is_stored(slot) || has_fixed_order(slot.accesses[0]->type())) {
      // On x86 too its bytes are reversed, so only a constant that was reversed by hand can be meant.
      Nodes uses = slot.unconverted;
      std::erase_if(uses, [&](const Node* use) {
        const Node& whole = with_implicit(*use);
        return whole.is_assigned() ? !whole.sibling().integer_value() : !conversions_.meets_constant(*use);
      });
      return report(slot, uses, example);
    }
    if (is_field && record->reversals.size() > 1) return judge_left_out(slot, *record);
    if (!is_field || record->has_native || !may_be_format(record->type)) return;
    if (record->little_endian >= std::max<size_t>(record->others, 1) &&
        !inspection_.tests.mentions(*slot.entity))
      return report(slot, record->little_endian > 1 ? all_uses : slot.unconverted, {record->example});
    // Another file may show that it is stored. Few fields are, so a few uses have to do.
    const size_t count = std::min(slot.unconverted.size(), kMostUsesOnSpec);
    if (slot.converted.empty() && !slot.entity->is_system())
      report(slot, {slot.unconverted.begin(), slot.unconverted.begin() + static_cast<ptrdiff_t>(count)}, {},
             {{{key_of(*slot.entity)}, Trait::LittleEndian}});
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
