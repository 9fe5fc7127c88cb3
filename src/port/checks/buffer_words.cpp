// Words that are copied, or cast, out of byte buffers and into them.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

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
  if (holder->is_function())
    return holder->uses.empty() && clang_getCursorLinkage(holder->cursor) == CXLinkage_External;
  return std::ranges::any_of(holder->uses, [](const Node* use) {
    const Entity* function = with_casts(*use).receiver;
    return function && function->is_function() && function->uses.empty();
  });
}

// The system's structs are in the machine's order or say which they are in.
bool is_own_format(CXType type) {
  return may_be_format(type) && !(is_record(type) && is_declared_by_system(type));
}

// `(int*)arena_take(size)`
bool is_allocation(const Node& bytes) {
  return bytes.is_call() && !bytes.is_element_access() && !bytes.callee().starts_with("mmap") &&
         clang_isConstQualifiedType(plain(pointee_of(bytes.type()))) == 0;
}

// `return (T*)top;`: a stack or a pool hands out room.
bool is_handed_out(const Node& cast) {
  const Node& pointer = with_casts(cast);
  const Entity* taker = pointer.receiver;
  const auto is_returned = [](const Node* use) {
    return with_casts(*use).receiver && with_casts(*use).receiver->is_function();
  };
  const Entity* room = holder_of(cast);
  // `first = (int*)block; block += size;` carves arrays out of one allocation.
  const bool is_carved =
      taker && room && room->is_local() && !with_casts(cast).argument_index() &&
      std::ranges::count_if(room->uses,
                            [](const Node* use) {
                              return points_to_object(with_casts(*use)) && with_casts(*use).receiver;
                            }) > 1 &&
      clang_isConstQualifiedType(plain(pointee_of(room->type()))) == 0;
  const bool is_kept =
      ((taker && taker->is_field()) || is_carved) && number_width(pointee_of(cast.type())) > 0;
  return is_kept ||
         (taker && room && !room->is_parameter() &&
          (taker->is_function() || (taker->is_local() && std::ranges::any_of(taker->uses, is_returned))));
}

// `depth == 8 ? bytes[i] : ((uint16_t*)bytes)[i]`: the caller says what the elements are.
bool is_one_of_several_types(const Node& cast) {
  const Entity* holder = holder_of(cast);
  const long long width = size_of(pointee_of(cast.type()));
  const auto has_other_width = [&](const Node& part) {
    return part.is_element_access() && holder_of(part) == holder && size_of(part.type()) != width;
  };
  for (const Node* inner = &cast; holder && inner->parent; inner = inner->parent) {
    const Node* condition = inner->parent->condition();
    if (!condition || condition == inner) continue;
    const bool is_of_length = any_within(*condition, [&](const Node& part) {
      if (!part.entity) return false;
      const bool is_bounded =
          !condition->is(CXBinaryOperator_EQ) && inner->parent->kind() != CXCursor_SwitchStmt;
      return part.entity == holder || has_part(part.entity->name, "len left remain avail") ||
             (is_bounded && has_word(part.entity->name, "size count n"));
    });
    const auto is_rival = [&](const Node* branch) {
      const bool is_switch = inner->parent->kind() == CXCursor_SwitchStmt;
      return (is_switch || branch != inner) && any_within(*branch, has_other_width);
    };
    if (!is_of_length && std::ranges::any_of(inner->parent->children, is_rival)) return true;
  }
  return false;
}

// Whether the words behind `cast` are taken one after another, and not as one value of a caller's.
bool is_walked(const Node& cast) {
  const auto moves_on = [](const Node* use) {
    const Node& whole = with_casts(*use);
    return whole.parent->is_step() || whole.parent->kind() == CXCursor_CompoundAssignOperator ||
           (whole.parent->kind() == CXCursor_ArraySubscriptExpr &&
            !whole.parent->children[1]->integer_value());
  };
  const Entity* words = with_casts(cast).receiver;
  return moves_on(&cast) || (words && words->is_local() && std::ranges::any_of(words->uses, moves_on));
}

// A `void*` that one function walks in words and also in bytes, as a hash does with its tail.
bool is_also_walked_in_bytes(const Node& cast) {
  const Entity* start = holder_of(cast);
  if (!start || !start->is_parameter()) return false;
  return any_within(*cast.function, [&](const Node& part) {
    if (!part.is_element_access() || part.is_call() || !is_byte(part.type()) ||
        with_implicit(part).is_assigned())
      return false;
    return has(origins_of(*part.operand(), Reach::Function).holders, start) ||
           std::ranges::any_of(origins_of(*part.operand(), Reach::Function).objects, [&](const Node* words) {
             return holder_of(*words) && holder_of(*words) == with_casts(cast).receiver;
           });
  });
}

// `if (size < sizeof(struct header))`, in a function that is given bytes and their number.
bool is_measured_against(const Node& cast) {
  const Entity* bytes = holder_of(cast);
  return bytes && bytes->is_parameter() && any_within(*cast.function, [&](const Node& part) {
           if (!part.is(CXBinaryOperator_LT)) return false;
           const Entity* size = holder_of(*part.children[0]);
           return size && size->is_parameter() &&
                  without_casts(*part.children[1]).kind() == CXCursor_UnaryExpr &&
                  part.children[1]->integer_value() == size_of(pointee_of(cast.type()));
         });
}

// `word * 2654435761u >> shift` picks a slot of a table in memory, and any slot will do.
bool picks_slot(const Node* use) {
  const Node* product = use ? with_casts(*use).parent : nullptr;
  if (product && product->is(CXBinaryOperator_Shl)) product = with_casts(*product).parent;
  return product && product->is(CXBinaryOperator_Mul) &&
         with_casts(*product).parent->is(CXBinaryOperator_Shr);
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

// Why the bytes that a word is taken from may have a meaning outside the process.
struct Exposure {
  std::vector<Proviso> provisos{};
  bool is_suspected = false;
};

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
    if (!inspection_.machine.is_big_endian || fate.kind != Fate::Interpreted) return;
    Warning warning{.cause = Cause::ByteOrder,
                    .message = fact::is_taken_from_buffer(name_of(type)),
                    .remedies = {conversion_remedy(type, Direction::In), remedy::load_with_shifts()},
                    .evidence = {fact::takes_first_byte_as_highest(inspection_.machine.name)},
                    .related = related,
                    .provisos = exposure.provisos,
                    .is_suspected = exposure.is_suspected || picks_slot(fate.at) || is_only_counted(fate.at)};
    // A variable that is filled again and again is one fault.
    if (const Entity* word = with_casts(site).receiver; word && word->is_local() && !site.place_in_macro())
      warning.subject = word->definition->place();
    warning.related.push_back(fate.at);
    blame_fields(warning, type, fate.field);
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
      is_native_on_purpose = is_native_on_purpose || fate.kind != Fate::Interpreted;
      const Node& bytes = without_casts(*call->arguments[0]);
      if (fate.kind != Fate::Interpreted || points_to_object(bytes) ||
          inspection_.tests.governs_callers(*call))
        continue;
      if (const auto exposure = exposure_of(bytes, true)) faulty.emplace_back(call, *exposure);
    }
    for (const auto& [call, exposure] : faulty)
      report_load(is_native_on_purpose ? *call : site, type, inspection_.incoming.of_value(*call), exposure,
                  {call});
  }

  // `is_data` says that they are taken for a format if another file supplies them.
  std::optional<Exposure> exposure_of(const Node& bytes, bool is_data) const {
    const Origins origins = origins_of(bytes, Reach::Unit);
    const Buffers& buffers = inspection_.buffers;
    if (buffers.is_received(origins)) return Exposure{};
    if (buffers.holds_foreign_bytes(origins))
      return Exposure{.is_suspected = buffers.is_scratch(origins, Direction::In)};
    if (!origins.objects.empty()) return std::nullopt;
    if (!origins.is_from_outside) {
      // A block that is gathered from the caller's bytes.
      const auto fills = [&](const Copy& copy) {
        const Node& from = without_casts(*copy.from);
        return has(origins.holders, holder_of(*copy.to)) && is_byte(pointee_of(from.type())) &&
               crosses_interface(origins_of(from, Reach::Callers));
      };
      if (std::ranges::none_of(buffers.copies(), fills)) return std::nullopt;
      return Exposure{.is_suspected = buffers.is_scratch(origins, Direction::In)};
    }
    const Strings keys = keys_of(origins);
    const auto is_lent = [](const Entity* holder) { return holder->is_parameter() || holder->is_local(); };
    const Proviso is_foreign{keys, Trait::Foreign, Proviso::Back};
    if (!crosses_interface(origins) || !is_data)
      return Exposure{{is_foreign}, !is_void(pointee_of(bytes.type())) || !is_data};
    Exposure exposure{.is_suspected = buffers.is_scratch(origins, Direction::In)};
    const auto is_plain_entry = [&](const Entity* holder) {
      return is_lent(holder) && takes_bytes(*holder->definition);
    };
    if (!keys.empty() && std::ranges::all_of(origins.holders, is_plain_entry))
      exposure.provisos = {{keys, Trait::Untyped, Proviso::Back}};
    return exposure;
  }

  void report_store(const Node& site, CXType type, const std::optional<NativeValue>& native,
                    bool is_suspected = false) {
    if (!is_suspected) inspection_.compare_layout(site, type, Stored);
    if (!inspection_.machine.is_big_endian || !native) return;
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
    const std::optional<Exposure> exposure = exposure_of(*copy.from, true);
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
    const bool leaves =
        crosses_interface(origins) || std::ranges::any_of(origins.holders, is_returned_to_outside);
    if (!inspection_.buffers.is_seen_as_bytes(origins) &&
        (!leaves || inspection_.buffers.is_scratch(origins, Direction::Out)))
      return;
    for (const Node* object : sources) {
      const CXType type = pointee_of(object->type());
      if (!is_own_format(type) || is_union(type) || inspection_.tests.governs(*copy.call)) continue;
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
    if (points_to_object(bytes) || !is_own_format(type) || is_allocation(bytes) || is_header_before(cast))
      return;
    if (const Entity* helper = word_helper_of(cast);
        helper && gives_raw_word(*helper) && cast.is_within(*helper->sources[0]))
      return report_loads_through(*helper, cast, type);
    const Origins origins = origins_of(bytes, Reach::Unit);
    const bool has_channel = inspection_.buffers.is_received(origins) || inspection_.buffers.is_sent(origins);
    if (!has_channel && is_handed_out(cast)) return;
    if (!origins.objects.empty() || is_reordered(bytes)) return;
    const Node& pointer = with_casts(cast);
    const Node* access =
        pointer.parent && pointer.parent->is_element_access() ? &with_implicit(*pointer.parent) : nullptr;
    // Memory that is handed out as `char*` is often raw storage; a constant buffer, or one of uint8_t, is
    // not.
    const CXType byte = plain(pointee_of(bytes.type()));
    const bool is_constant = clang_isConstQualifiedType(byte) != 0;
    const Entity* holder = holder_of(bytes);
    const bool is_message =
        is_byte(byte) && holder && is_byte(pointee_of(holder->type())) && names_message(holder->name);
    const bool is_unsigned = is_byte(byte) && !is_plain_char(byte);
    const bool is_data =
        !bytes.is(CXBinaryOperator_Sub) &&
        (is_record(type) ? (is_byte(byte) && is_constant) || is_message || (is_unsigned && is_packed(type))
                         : is_constant || (access && (is_unsigned || is_message)));
    const bool is_typed = !has_channel && is_one_of_several_types(cast);
    const Buffers& buffers = inspection_.buffers;
    const bool is_storage = is_typed || (!has_channel && buffers.is_scratch(origins, Direction::Out));
    const auto store = [&](const Node& value) {
      const bool is_native = !inspection_.outgoing.has_fixed_bytes(value);
      report_store(cast, type, is_native ? std::optional(NativeValue{}) : std::nullopt, is_storage);
    };
    if (access && access->is_assigned()) {
      if ((is_data && crosses_interface(origins)) || buffers.is_seen_as_bytes(origins))
        store(access->sibling());
      return;
    }
    std::optional<Exposure> exposure = exposure_of(bytes, is_data);
    if (is_void(byte) && !has_channel) {
      const bool is_run_of_words = is_data && is_integer(type) && is_walked(cast);
      if (is_run_of_words && is_also_walked_in_bytes(cast)) exposure = Exposure{};
      if (is_constant && is_record(type) && is_measured_against(cast)) exposure = Exposure{};
      if (exposure && !is_run_of_words && number_width(type) > 0) exposure->is_suspected = true;
    } else if (access && is_data && is_integer(type) && buffers.is_taken_apart(origins) &&
               !buffers.is_scratch(origins, Direction::In)) {
      exposure = Exposure{};
    }
    if (exposure && (!exposure->is_suspected || !buffers.is_seen_as_bytes(origins))) {
      exposure->is_suspected = exposure->is_suspected || is_typed;
      const Fate fate = inspection_.incoming.of_fields(type, inspection_.incoming.of_value(cast));
      // Without a file in sight, a struct must show a field that is only ever read.
      if (is_record(type) && !buffers.holds_foreign_bytes(origins) &&
          (!fate.field || !fate.field->sources.empty()))
        exposure->is_suspected = true;
      report_load(cast, type, fate, *exposure);
    } else if (buffers.is_seen_as_bytes(origins)) {
      if (is_record(type)) {
        report_store(cast, type, inspection_.outgoing.native_field(type), is_storage);
      } else if (pointer.receiver && !pointer.receiver->element_sources.empty()) {
        store(*pointer.receiver->element_sources[0]);
      }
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
};

}  // namespace

void check_buffer_words(Inspection& inspection) { BufferWords(inspection).run(); }

}  // namespace ldwhy::port
