// Words that are copied, or cast, out of byte buffers and into them.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

bool is_byte_buffer(const Entity* holder) {
  return is_byte(pointee_of(holder->type())) || is_record(holder->type());
}

// Bytes that a caller in another file supplies, or gets back.
bool crosses_interface(const Origins& origins) {
  return origins.is_from_outside && origins.objects.empty() &&
         std::ranges::any_of(origins.holders, is_byte_buffer);
}

bool is_returned_to_outside(const Entity* holder) {
  return std::ranges::any_of(holder->uses, [](const Node* use) {
    const Entity* function = with_casts(*use).receiver;
    return function && function->is_function() && function->uses.empty();
  });
}

// No format holds pointers.
bool may_be_format(CXType type) {
  return depends_on_order(type) &&
         std::ranges::none_of(leaves_of(type), [](const Leaf& leaf) { return is_pointer(leaf.type); });
}

// `(int*)arena_take(size)`
bool is_allocation(const Node& bytes) {
  return bytes.is_call() && !bytes.is_element_access() && !bytes.callee().starts_with("mmap") &&
         clang_isConstQualifiedType(plain(pointee_of(bytes.type()))) == 0;
}

class BufferWords {
 public:
  explicit BufferWords(Inspection& inspection) : inspection_(inspection) {}

  void run() {
    for (const Copy& copy : inspection_.buffers.copies()) check_copy(copy);
    for (const Node& node : inspection_.program.nodes()) {
      const bool converts =
          node.is_explicit_cast() || (node.is_implicit() && is_void(pointee_of(node.operand()->type())));
      if (converts && points_to_object(node) && is_pointer(node.operand()->type())) check_cast(node);
      if (inspection_.machine.is_big_endian) check_text_use(node);
      if (node.callee() == "bit_cast" && node.arguments.size() == 1) check_bit_cast(node);
    }
  }

 private:
  void report_load(const Node& site, CXType type, const Fate& fate) {
    // A helper that loads one machine word from anywhere says nothing of a format.
    const bool is_word_helper = site.is_cast() && is_void(pointee_of(without_casts(site).type()));
    if (fate.kind != Fate::Carried && !is_word_helper) inspection_.compare_layout(site, type, Read);
    if (!inspection_.machine.is_big_endian || fate.kind != Fate::Interpreted) return;
    Warning warning{Cause::ByteOrder,
                    fact::is_taken_from_buffer(name_of(type)),
                    {conversion_remedy(type, Direction::In), remedy::load_with_shifts()},
                    {fact::takes_first_byte_as_highest(inspection_.machine.name)},
                    {fate.at}};
    if (fate.field) warning.evidence.push_back(fact::field_is_unconverted(fate.field->name));
    inspection_.warn_of_order(site, std::move(warning));
  }

  void report_store(const Node& site, CXType type, const std::optional<NativeValue>& native) {
    inspection_.compare_layout(site, type, Stored);
    if (!inspection_.machine.is_big_endian || !native) return;
    Warning warning{Cause::ByteOrder,
                    fact::is_put_into_buffer(name_of(type)),
                    {conversion_remedy(type, Direction::Out), remedy::store_with_shifts()},
                    {fact::stores_highest_byte_first(inspection_.machine.name)}};
    if (native->field) {
      warning.evidence.push_back(fact::field_is_unconverted(native->field->name));
      warning.related = {native->set_at};
    }
    inspection_.warn_of_order(site, std::move(warning));
  }

  // The bytes may be put in order where they lie, before or after the copy.
  bool is_reordered(const Node& buffer) const {
    const Entity* holder = holder_of(buffer);
    if (!holder || !inspection_.machine.is_big_endian) return false;
    const auto is_governed = [&](const Node* use) {
      return inspection_.tests.governs(*use) || inspection_.tests.is_conditional_swap(*use);
    };
    return holder->is_local() &&
           (inspection_.tests.mentions(*holder) || std::ranges::any_of(holder->uses, is_governed));
  }

  void check_copy(const Copy& copy) {
    const Nodes targets = origins_of(*copy.to, Reach::Callers).objects;
    const Nodes sources = origins_of(*copy.from, Reach::Callers).objects;
    const bool is_load = !targets.empty() && !points_to_object(without_casts(*copy.from));
    const bool is_store = !sources.empty() && !points_to_object(without_casts(*copy.to));
    if (is_load && !is_reordered(*copy.from)) check_load(copy, targets);
    if (is_store && !is_reordered(*copy.to)) check_store(copy, sources);
  }

  // Through a helper that takes `void*`, the line to change is the caller's.
  static const Node& site_of(const Copy& copy, const Node& object) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it lives in the program's tree.
    return object.function == copy.call->function ? *copy.call : object;
  }

  void check_load(const Copy& copy, const Nodes& targets) {
    const Origins origins = origins_of(*copy.from, Reach::Unit);
    const bool is_foreign = inspection_.buffers.holds_foreign_bytes(origins);
    if (!is_foreign &&
        (!crosses_interface(origins) || inspection_.buffers.is_scratch(origins, Direction::In)))
      return;
    for (const Node* object : targets) {
      const CXType type = pointee_of(object->type());
      if (!may_be_format(type) || inspection_.tests.governs(*copy.call)) continue;
      report_load(site_of(copy, *object), type, inspection_.incoming.of_object(*object, type));
    }
  }

  void check_store(const Copy& copy, const Nodes& sources) {
    Origins origins = origins_of(*copy.to, Reach::Unit);
    if (copy.to == copy.call && with_casts(*copy.call).receiver)
      origins.holders.push_back(with_casts(*copy.call).receiver);
    const bool leaves =
        crosses_interface(origins) || std::ranges::any_of(origins.holders, is_returned_to_outside);
    if (!inspection_.buffers.is_seen_as_bytes(origins) &&
        (!leaves || inspection_.buffers.is_scratch(origins, Direction::Out)))
      return;
    for (const Node* object : sources) {
      const CXType type = pointee_of(object->type());
      if (!may_be_format(type) || is_union(type) || inspection_.tests.governs(*copy.call)) continue;
      const std::optional<NativeValue> native = inspection_.outgoing.native_object(*object, type);
      // A field that is never seen to be given a number may well have been given bytes.
      const Entity* holder = holder_of(*object);
      const bool is_unknown = native && !native->set_at && holder && holder->is_field();
      if (!is_unknown || inspection_.buffers.is_sent(origins))
        report_store(site_of(copy, *object), type, native);
    }
  }

  void check_cast(const Node& cast) {
    const CXType type = pointee_of(cast.type());
    const Node& bytes = without_casts(cast);
    if (points_to_object(bytes) || is_declared_by_system(type) || !may_be_format(type) ||
        is_allocation(bytes))
      return;
    const Origins origins = origins_of(bytes, Reach::Unit);
    if (!origins.objects.empty() || is_reordered(bytes)) return;
    const Node& pointer = with_casts(cast);
    const Node* access =
        pointer.parent && pointer.parent->is_element_access() ? &with_implicit(*pointer.parent) : nullptr;
    // Memory that is handed out as `char*` is often raw storage; a constant buffer, or one of uint8_t, is
    // not.
    const CXType byte = plain(pointee_of(bytes.type()));
    const bool is_data =
        is_byte(byte) && (clang_isConstQualifiedType(byte) != 0 || (access && !is_plain_char(byte))) &&
        !bytes.is(CXBinaryOperator_Sub) && number_width(type) > 0 && crosses_interface(origins);
    if (access && access->is_assigned()) {
      const bool is_native = !inspection_.outgoing.has_fixed_bytes(access->sibling());
      if (is_data || inspection_.buffers.is_seen_as_bytes(origins)) {
        report_store(cast, type, is_native ? std::optional(NativeValue{}) : std::nullopt);
      }
    } else if (is_data || inspection_.buffers.holds_foreign_bytes(origins)) {
      report_load(cast, type, inspection_.incoming.of_fields(type, inspection_.incoming.of_value(cast)));
    } else if (inspection_.buffers.is_seen_as_bytes(origins)) {
      const bool is_filled = pointer.receiver && !pointer.receiver->element_sources.empty();
      if (is_record(type)) {
        report_store(cast, type, inspection_.outgoing.native_field(type));
      } else if (is_filled) {
        const bool is_native = !inspection_.outgoing.has_fixed_bytes(*pointer.receiver->element_sources[0]);
        report_store(cast, type, is_native ? std::optional(NativeValue{}) : std::nullopt);
      }
    }
  }

  // `memcmp(&magic, "RIFF", 4)`, or `printf("%.4s", (char*)&tag)`.
  void check_text_use(const Node& call) {
    const bool compares =
        is_one_of(call.callee(), "memcmp strncmp") &&
        std::ranges::any_of(call.arguments, [](const Node* side) { return !literal_of(*side).empty(); });
    if (!compares && !is_one_of(call.callee(), "printf fprintf")) return;
    for (const Node* argument : call.arguments) {
      const Node& object = without_casts(*argument);
      const CXType type = pointee_of(object.type());
      if (!object.is(CXUnaryOperator_AddrOf) || number_width(type) <= 1) continue;
      if (compares || is_byte(pointee_of(argument->type())))
        report_store(call, type, inspection_.outgoing.native_object(object, type));
    }
  }

  void check_bit_cast(const Node& call) {
    const Node& operand = *call.arguments[0];
    const long long from = common_width(operand.type());
    const long long to = common_width(call.type());
    Origins origins = origins_of(operand, Reach::Unit);
    if (from == 1 && to > 1 && !is_reordered(operand)) {
      if (inspection_.buffers.holds_foreign_bytes(origins) || crosses_interface(origins)) {
        report_load(call, call.type(), inspection_.incoming.of_value(call));
      }
    } else if (const Entity* bytes = with_casts(call).receiver; from > 1 && to == 1 && bytes) {
      origins.holders = {bytes};
      const bool is_handled = inspection_.incoming.of_value(call).kind == Fate::Converted ||
                              inspection_.outgoing.has_fixed_bytes(operand);
      if (!is_handled && inspection_.buffers.is_seen_as_bytes(origins))
        report_store(call, operand.type(), NativeValue{});
    }
  }

  Inspection& inspection_;
};

}  // namespace

void check_buffer_words(Inspection& inspection) { BufferWords(inspection).run(); }

}  // namespace ldwhy::port
