// Numbers and structs that go raw to or from files, streams and sockets.

#include "port/checks/inspection.hpp"
#include "port/flow/storage.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// What the kernel of the same machine writes or reads, and ELF files, which come in its order.
bool is_native_by_design(CXType type) {
  return is_declared_by_system(element_of(type)) &&
         has_part(name_of(element_of(type)),
                  "event siginfo nlmsg sockaddr utmp lastlog elf32 elf64 ethhdr iphdr tcphdr udphdr icmp "
                  "inaddr in6addr");
}

// `header + 1` and `(char*)header + size` point past a struct, to what follows it.
bool points_past(const Node& object, CXType type) {
  const Node* outer = with_casts(object).parent;
  const bool steps_over = object.is(CXBinaryOperator_Add) && object.children[1]->integer_value() == 1;
  return is_record(type) &&
         (steps_over || (outer && outer->is(CXBinaryOperator_Add) && !outer->children[1]->is_cast() &&
                         outer->children[1]->kind() == CXCursor_UnaryExpr));
}

// A wrapper such as `write_all(const void*)` may convert, or be used only where that is right.
bool is_handled_on_the_way(const Inspection& inspection, const Transfer& transfer, const Origins& origins) {
  const auto is_handled = [&](const Entity* holder) { return inspection.tests.attends_to(*holder); };
  return inspection.tests.governs(*transfer.call) || std::ranges::any_of(origins.holders, is_handled);
}

// A lone number on a descriptor that was made elsewhere, in a file that deals in eventfds or starts children;
// or anything in a file that is named after the process, or on a socket that can only be local.
bool may_stay_on_machine(const Inspection& inspection, const Transfer& transfer, CXType type) {
  const Unit& unit = inspection.program.unit();
  if (any_within(*transfer.call->function,
                 [](const Node& part) { return is_one_of(part.callee(), "mkstemp tmpnam"); }))
    return true;
  const auto names_file = [](const Node& part) {
    return is_one_of(part.callee(), "sprintf snprintf") && any_within(part, [](const Node& word) {
             return word.entity && has_word(word.entity->name, "pid getpid");
           });
  };
  if (transfer.name.starts_with('f') && any_within(*transfer.call->function, names_file)) return true;
  const std::string_view source = unit.content(transfer.call->place().file);
  const bool has_local_sockets =
      (contains(source, "F_UNIX") || contains(source, "F_LOCAL")) && !contains(source, "F_INET");
  if (has_local_sockets && has_word(transfer.name, "read write send recv")) return true;
  if (!is_integer(type) || transfer.name.starts_with('f')) return false;
  const bool is_counter = plain(type).kind == CXType_ULong;
  if (is_counter && (unit.macro("EFD_CLOEXEC") || unit.macro("TFD_CLOEXEC"))) return true;
  if (!is_one_of(transfer.name, "read write") || transfer.call->object) return false;
  const std::string text = lowercase(source);
  return (is_counter && (contains(text, "eventfd") || contains(text, "timerfd"))) ||
         contains(text, "fork(") || contains(text, "fork (");
}

// A vector of words that is only aligned room: no element is read as a number, and its bytes are handed on.
bool is_room(const Node& object) {
  const Entity* holder =
      holder_of(object.is_call() && object.arguments.size() == 1 ? *object.arguments[0] : object);
  return holder && is_record(holder->type()) && std::ranges::any_of(holder->uses, [](const Node* use) {
           const Node* view = use;
           while (view->parent && !view->is_explicit_cast() &&
                  clang_isExpression(view->parent->kind()) != 0 &&
                  view->parent->binary_operator() == CXBinaryOperator_Invalid)
             view = view->parent;
           const Entity* keeper = with_casts(*view).receiver;
           return view->is_explicit_cast() && is_byte(pointee_of(view->type())) && keeper &&
                  keeper->is_field();
         });
}

void check_order(Inspection& inspection, const Transfer& transfer, const Node& object, CXType type,
                 std::vector<Proviso> provisos) {
  Warning warning{Cause::ByteOrder,
                  fact::is_transferred_in_native_order(name_of(type), transfer.direction == Direction::Out),
                  {conversion_remedy(type, transfer.direction)}};
  const Entity* field = nullptr;
  const bool is_wrapped = object.function != transfer.call->function;
  if (transfer.direction == Direction::Out) {
    const auto native = inspection.outgoing.native_object(object, type);
    if (!native) return;
    field = native->field;
    warning.evidence = {fact::bytes_go_to(transfer.name, inspection.machine.name)};
    if (field || (native->set_at && native->set_at->argument_index())) warning.related = {native->set_at};
  } else {
    const Fate fate = inspection.incoming.of_object(object, type);
    if (fate.kind != Fate::Interpreted) return;
    field = fate.field;
    warning.evidence = {fact::bytes_come_from(transfer.name, inspection.machine.name)};
    warning.related = inspection.incoming.uses_like(fate);
  }
  if (const std::string key = key_of_parameter_for(*transfer.buffer); !key.empty())
    provisos.push_back({{key}, Trait::Reordered, Proviso::Here, false});
  warning.provisos = std::move(provisos);
  warning.is_suspected =
      may_stay_on_machine(inspection, transfer, type) || names_randomness(transfer.name) || is_room(object);
  blame_fields(warning, type, field);
  if (is_wrapped || object.place().line != transfer.call->place().line)
    warning.related.push_back(transfer.call);
  if (clang_getCursorLanguage(transfer.call->entity ? transfer.call->entity->cursor : object.cursor) ==
      CXLanguage_CPlusPlus) {
    warning.remedies.push_back(remedy::use_wire_header());
  }
  if (transfer.direction == Direction::Out && inspection.tests.picks_constant_by_order())
    warning.remedies.insert(warning.remedies.begin(), remedy::keep_if_order_is_recorded());
  inspection.warn_of_order(object, std::move(warning));
}

// Only the other files can say whether `append(log, &size, 4)` ends in a file.
void check_handover(Inspection& inspection, const Node& call) {
  for (size_t i = 0; i + 1 < call.arguments.size(); ++i) {
    const Node& buffer = *call.arguments[i];
    if (!takes_bytes(buffer) || !is_integer(call.arguments[i + 1]->type())) continue;
    // A key reaches whatever any key of its container does.
    const std::string key =
        has_word(call.callee(), "insert find seek lookup remove delete") ? "" : key_of_parameter_for(buffer);
    const Origins origins = key.empty() ? Origins() : origins_of(buffer, Reach::Callers);
    for (const Node* object : origins.objects) {
      const CXType type = pointee_of(object->type());
      if (!may_be_format(type) || is_native_by_design(type) || points_past(*object, type)) continue;
      for (const auto& [direction, trait] :
           {std::pair(Direction::Out, Trait::Sent), {Direction::In, Trait::Received}}) {
        const Transfer transfer{&call, &buffer, direction, call.entity->name};
        if (!stays_on_machine(transfer) && !is_handled_on_the_way(inspection, transfer, origins))
          check_order(inspection, transfer, *object, type, {{{key}, trait, Proviso::Onward}});
      }
    }
  }
}

// A struct is packed for the sake of a format, so whoever is given it as bytes takes it outside.
void check_packed(Inspection& inspection, const Node& call) {
  for (const Node* buffer : call.arguments) {
    const Node& object = without_casts(*buffer);
    const CXType type = pointee_of(object.type());
    if (!is_byte(pointee_of(buffer->type())) || !is_record(type) || !is_packed(type) ||
        !may_be_format(type) || !call.entity || call.entity->is_system() || as_copy(call) ||
        is_declared_by_system(type))
      continue;
    const bool is_set = inspection.outgoing.native_field(type).has_value();
    check_order(inspection, {&call, buffer, is_set ? Direction::Out : Direction::In, call.entity->name},
                object, type, {});
  }
}

}  // namespace

void check_transfers(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (!inspection.machine.is_big_endian || !node.is_call() || as_transfer(node)) continue;
    check_handover(inspection, node);
    check_packed(inspection, node);
  }
  for (const Transfer& transfer : inspection.buffers.transfers()) {
    const Origins origins = origins_of(*transfer.buffer, Reach::Callers);
    if (origins.objects.empty() || is_dead(*transfer.call)) continue;
    const bool checks_order =
        inspection.machine.is_big_endian && !is_handled_on_the_way(inspection, transfer, origins);
    for (const Node* object : origins.objects) {
      const CXType type = pointee_of(object->type());
      if (is_native_by_design(type) || points_past(*object, type)) continue;
      if (checks_order && may_be_format(type)) check_order(inspection, transfer, *object, type, {});
      if (!is_record(type) && is_view_of_bytes(*object)) continue;
      inspection.compare_layout(*object, type, transfer.direction == Direction::Out ? Written : Read,
                                {transfer.call});
    }
  }
}

}  // namespace ldwhy::port
