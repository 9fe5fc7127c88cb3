// Words that are copied, or cast, out of byte buffers and into them.

#include "port/checks/inspection.hpp"
#include "port/flow/exposure.hpp"
#include "port/flow/storage.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// The system's structs are in the machine's order or say which they are in.
bool is_own_format(CXType type) {
  return may_be_format(type) && !(is_record(type) && is_declared_by_system(type));
}

// A function that converts a buffer in place has the machine's order there, before or after.
bool is_in_function_named(const Node& site, std::string_view parts) {
  return site.function->entity && has_part(site.function->entity->name, parts);
}

// The variable or parameter that holds the bytes. A field would join the faults of many functions.
const Entity* own_buffer_of(const Node& bytes) {
  const Entity* holder = holder_of(bytes);
  return holder && (holder->is_local() || holder->is_parameter()) ? holder : nullptr;
}

// `word * 2654435761u >> shift` picks a slot of a table in memory, and any slot will do.
bool picks_slot(const Node* use) {
  const Node* product = use ? with_casts(*use).parent : nullptr;
  return product && product->is(CXBinaryOperator_Mul) &&
         with_casts(*product).parent->is(CXBinaryOperator_Shr);
}

// The Internet checksum, a sum of 16-bit words whose carries are folded back, comes out right in either
// order.
bool is_folded_sum(const Node* use) {
  if (!use || !with_casts(*use).parent->is(CXBinaryOperator_AddAssign)) return false;
  const Entity* sum = holder_of(with_casts(*use).sibling());
  return sum && std::ranges::any_of(sum->uses, [](const Node* other) {
           const Node& whole = with_casts(*other);
           return whole.parent->is(CXBinaryOperator_Shr) && whole.sibling().integer_value() == 16;
         });
}

// The function that holds `site`, if all that it does is to load or store the word that it is pointed to.
const Entity* word_helper_of(const Node& site) {
  constexpr size_t kMostStatements = 3;
  const Entity* function = site.function->entity;
  if (!function || !function->is_function() || function->uses.empty() || site.function->children.empty())
    return nullptr;
  const auto takes_pointer = [](const Node* call) {
    return !call->arguments.empty() && takes_bytes(*call->arguments[0]);
  };
  const auto computes = [](const Node& part) {
    return part.kind() == CXCursor_BinaryOperator && !part.is(CXBinaryOperator_Assign);
  };
  const Node& body = *site.function->children.back();
  return body.children.size() <= kMostStatements && !any_within(body, computes) &&
                 std::ranges::all_of(function->uses, takes_pointer)
             ? function
             : nullptr;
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
  void report_load(const Node& site, CXType type, const Fate& fate, const Exposure& exposure = {},
                   const Nodes& related = {}) {
    // A helper that loads one machine word from anywhere says nothing of a format.
    const bool is_word_helper = site.is_cast() && is_void(pointee_of(without_casts(site).type()));
    if (fate.kind != Fate::Carried && !is_word_helper && !exposure.is_suspected)
      inspection_.compare_layout(site, type, Read);
    if (!inspection_.machine.is_big_endian || fate.kind != Fate::Interpreted ||
        is_in_function_named(site, "nativeto hostto cputo"))
      return;
    Warning warning{.cause = Cause::ByteOrder,
                    .message = fact::is_taken_from_buffer(name_of(type)),
                    .remedies = {conversion_remedy(type, Direction::In), remedy::load_with_shifts()},
                    .evidence = {fact::takes_first_byte_as_highest(inspection_.machine.name)},
                    .related = related,
                    .provisos = exposure.provisos,
                    .is_suspected = exposure.is_suspected || picks_slot(fate.at) ||
                                    is_only_counted(fate.at) || is_folded_sum(fate.at)};
    if (!site.place_in_macro() && exposure.source) warning.subject = exposure.source->place();
    const Entity* function = site.function->entity;
    // `get16be` may well mean to leave the order as it is.
    if (function && has_word(function->name, "be raw") && fate.at == nullptr) warning.is_suspected = true;
    append(warning.related, inspection_.incoming.uses_like(fate));
    blame_fields(warning, type, fate.field);
    if (is_record(type) && site.is_cast())
      warning.provisos.push_back({{key_of_record(type)}, Trait::Reordered, Proviso::Here, false});
    inspection_.warn_of_order(site, std::move(warning));
  }

  bool gives_raw_word(const Entity& helper) const {
    return helper.sources.size() == 1 && number_width(helper.sources[0]->type()) > 0 &&
           inspection_.incoming.is_raw(*helper.sources[0]);
  }

  // Each call of a helper such as `read32(bytes)` has its own bytes, and its own use for the word.
  void report_loads_through(const Entity& helper, const Node& site, CXType type) {
    const auto may_swap = [](const Node& part) { return names_swap(part.callee()); };
    if (inspection_.tests.governs(site) || any_within(*helper.definition, may_swap)) return;
    std::vector<std::pair<const Node*, Exposure>> faulty;
    bool is_native_on_purpose = false;
    for (const Node* call : helper.uses) {
      const Fate fate = inspection_.incoming.of_value(*call);
      is_native_on_purpose = is_native_on_purpose || fate.kind == Fate::Converted;
      const Node& bytes = without_casts(*call->arguments[0]);
      if (fate.kind != Fate::Interpreted || points_to_object(bytes) ||
          inspection_.tests.governs_callers(*call))
        continue;
      if (const auto exposure = exposure_of(inspection_.buffers, bytes, true))
        faulty.emplace_back(call, *exposure);
    }
    // Where other calls see to the order, so many that do not are no oversight: the words are the program's
    // own.
    constexpr size_t kMostOversights = 4;
    for (auto& [call, exposure] : faulty) {
      exposure.source = &helper;
      exposure.is_suspected =
          exposure.is_suspected || (is_native_on_purpose && faulty.size() > kMostOversights);
      report_load(is_native_on_purpose ? *call : site, type, inspection_.incoming.of_value(*call), exposure,
                  {call});
    }
  }

  void report_store(const Node& site, CXType type, const std::optional<NativeValue>& native,
                    bool is_suspected = false) {
    if (!is_suspected) inspection_.compare_layout(site, type, Stored);
    if (!inspection_.machine.is_big_endian || !native || is_in_function_named(site, "tonative tohost tocpu"))
      return;
    Warning warning{.cause = Cause::ByteOrder,
                    .message = fact::is_put_into_buffer(name_of(type)),
                    .remedies = {conversion_remedy(type, Direction::Out), remedy::store_with_shifts()},
                    .evidence = {fact::stores_highest_byte_first(inspection_.machine.name)},
                    .is_suspected = is_suspected};
    if (native->field) {
      warning.related = {native->set_at};
      blame_fields(warning, type, native->field);
    }
    const Entity* helper = word_helper_of(site);
    for (const Node* call : helper ? helper->uses : Nodes()) {
      if (!inspection_.outgoing.has_fixed_bytes(*call->arguments.back())) warning.related.push_back(call);
    }
    inspection_.warn_of_order(site, std::move(warning));
  }

  // The bytes may be put in order where they lie, before or after the copy.
  bool is_reordered(const Node& buffer) const {
    const Entity* holder = holder_of(buffer);
    if (!holder || !inspection_.machine.is_big_endian) return false;
    const auto [entry, is_new] = reordered_.try_emplace({holder, buffer.function});
    if (is_new) entry->second = has_reordering_use(*holder, buffer);
    return entry->second;
  }

  bool has_reordering_use(const Entity& holder, const Node& buffer) const {
    const auto is_governed = [&](const Node* use) {
      return inspection_.tests.governs(*use) || inspection_.tests.is_conditional_swap(*use);
    };
    const auto is_swapped_there = [&](const Node* use) {
      const Node& call = *with_casts(*use).parent;
      const bool is_converter =
          names_swap(call.callee()) || (names_conversion(call.callee()) && !is_accessor_call(call));
      return use->function == buffer.function &&
             (is_converter || (holder.is_parameter() && is_governed(use)));
    };
    if (holder.is_local() &&
        (inspection_.tests.mentions(holder) || std::ranges::any_of(holder.uses, is_governed)))
      return true;
    return std::ranges::any_of(holder.uses, is_swapped_there) && !inspection_.buffers.has_format(buffer);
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
    std::optional<Exposure> exposure = exposure_of(inspection_.buffers, *copy.from, true);
    if (exposure && targets.size() == 1 && targets[0]->function == copy.call->function)
      exposure->source = own_buffer_of(*copy.from);
    for (const Node* object : targets) {
      const CXType type = pointee_of(object->type());
      if (!is_own_format(type) || inspection_.tests.governs(*copy.call)) continue;
      const Entity* helper = object->function == copy.call->function ? word_helper_of(*copy.call) : nullptr;
      if (helper && gives_raw_word(*helper)) {
        report_loads_through(*helper, *copy.call, type);
      } else if (exposure) {
        report_load(site_of(copy, *object), type, inspection_.incoming.of_object(*object, type), *exposure);
      }
    }
  }

  void check_store(const Copy& copy, const Nodes& sources) {
    Origins origins = origins_of(*copy.to, Reach::Unit);
    if (copy.to == copy.call && with_casts(*copy.call).receiver)
      origins.holders.push_back(with_casts(*copy.call).receiver);
    if (!inspection_.buffers.is_seen_as_bytes(origins) &&
        ((!reaches_caller(origins) && !(copy.size && inspection_.buffers.has_format(*copy.to))) ||
         inspection_.buffers.is_scratch(origins, Direction::Out)))
      return;
    for (const Node* object : sources) {
      const CXType type = pointee_of(object->type());
      if (!is_own_format(type) || is_union(type) || is_view_of_bytes(*object) ||
          inspection_.tests.governs(*copy.call))
        continue;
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
    if (points_to_object(bytes) || !is_own_format(type) || has_fixed_order(type) || is_allocation(cast) ||
        is_header_before(cast))
      return;
    if (const Entity* helper = word_helper_of(cast);
        helper && gives_raw_word(*helper) && cast.is_within(*helper->sources[0]))
      return report_loads_through(*helper, cast, type);
    const Origins origins = origins_of(bytes, Reach::Unit);
    const Buffers& buffers = inspection_.buffers;
    const bool is_format = is_word_of_format(buffers, cast);
    const bool has_channel = is_format || buffers.has_channel(origins);
    if ((!has_channel && is_handed_out(cast)) || (!is_format && !origins.objects.empty()) ||
        is_reordered(bytes))
      return;
    const bool is_typed =
        !has_channel && !(is_packed(type) && fields_of(type).size() > 1) && is_one_of_several_types(cast);
    const bool is_storage = is_typed || (!has_channel && buffers.is_scratch(origins, Direction::Out));
    const auto store = [&](const Node& value) {
      const bool is_native = !inspection_.outgoing.has_fixed_bytes(value);
      report_store(cast, type, is_native ? std::optional(NativeValue{}) : std::nullopt, is_storage);
    };
    if (const Node* access = access_through(cast); access && access->is_assigned()) {
      if (is_format || (is_cast_of_data(cast) && crosses_interface(origins)) ||
          buffers.is_seen_as_bytes(origins))
        store(access->sibling());
      return;
    }
    std::optional<Exposure> exposure = is_format ? Exposure{} : exposure_under(buffers, cast);
    const Entity* words = with_casts(cast).receiver;
    if (exposure && (!exposure->is_suspected || !buffers.is_seen_as_bytes(origins))) {
      const Fate fate = inspection_.incoming.of_fields(type, inspection_.incoming.of_value(cast));
      // Without a file in sight, a struct must show a field that is only ever read.
      const bool may_be_own = is_record(type) && !buffers.holds_foreign_bytes(origins) &&
                              (!fate.field || !fate.field->sources.empty());
      // A counter that lives behind the bytes.
      const auto counts = [](const Node* change) { return change->is_step(); };
      const bool is_counter = !has_channel && words && std::ranges::any_of(words->element_sources, counts);
      exposure->is_suspected = exposure->is_suspected || is_typed || may_be_own || is_counter;
      exposure->source = own_buffer_of(bytes);
      report_load(cast, type, fate, *exposure);
    } else if (buffers.is_seen_as_bytes(origins) && is_record(type)) {
      report_store(cast, type, inspection_.outgoing.native_field(type), is_storage);
    } else if (buffers.is_seen_as_bytes(origins) && words && !words->element_sources.empty()) {
      store(*words->element_sources[0]);
    }
  }

  // `memcmp(&magic, "RIFF", 4)`, or `printf("%.4s", (char*)&tag)`.
  void check_text_use(const Node& call) {
    const bool compares = is_one_of(call.callee(), "memcmp strncmp") &&
                          std::ranges::any_of(call.arguments, [](const Node* side) {
                            return is_byte(pointee_of(without_casts(*side).type()));
                          });
    if (!compares && !is_one_of(call.callee(), "printf fprintf")) return;
    for (const Node* argument : call.arguments) {
      const Node& object = without_casts(*argument);
      const CXType type = pointee_of(object.type());
      if (!object.is(CXUnaryOperator_AddrOf) || number_width(type) <= 1) continue;
      if (!compares && !is_byte(pointee_of(argument->type()))) continue;
      // One that is never seen to be given a number may have been filled with bytes.
      if (const auto native = inspection_.outgoing.native_object(object, type); native && native->set_at)
        report_store(call, type, native);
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
  mutable std::map<std::pair<const Entity*, const Node*>, bool> reordered_;  // By buffer and function.
};

}  // namespace

void check_buffer_words(Inspection& inspection) { BufferWords(inspection).run(); }

}  // namespace ldwhy::port
