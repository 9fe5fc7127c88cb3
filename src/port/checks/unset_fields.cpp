// A packed struct whose numbers are read, though nothing in the build ever sets or converts them.

#include "port/checks/inspection.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

bool is_set(const Slot& field) {
  const auto may_set = [](const SlotAccess& access) { return access.written || is_lent(access.node); };
  return !field.entity->sources.empty() || std::ranges::any_of(field.accesses, may_set);
}

// The structs that are handed whole to what may reorder them, or to the kernel, which has the machine's
// order.
std::set<std::string> records_handled_whole(const Inspection& inspection) {
  std::set<std::string> keys;
  for (const Node& node : inspection.program.nodes()) {
    for (const Node* argument : node.arguments) {
      const CXType type = element_of(pointee_of(without_casts(*argument).type()));
      const std::string_view name = node.callee();
      if (is_record(type) &&
          (names_swap(name) || names_conversion(name) || has_part(name, "ioctl sockopt syscall") ||
           inspection.tests.is_decided(*argument)))
        keys.insert(key_of_record(type));
    }
  }
  return keys;
}

bool is_reported(const Inspection& inspection, const Node& use) {
  const Location line = use.place().location();
  return std::ranges::any_of(inspection.suspicions, [&](const Suspicion& earlier) {
    return !earlier.claim.is_suspected && earlier.claim.provisos.size() <= 1 &&
           has(earlier.claim.finding.locations, line);
  });
}

void check_record(Inspection& inspection, const SlotGroup& group) {
  const Strings keys = keys_of_fields(group.type);
  for (const Slot* field : group.fields) {
    Nodes uses;
    for (const SlotAccess& use : field->unconverted) uses.push_back(use.node);
    if (uses.empty() || number_width(field->type) <= 1 || inspection.tests.mentions(*field->entity)) continue;
    const Node& first = *uses[0];
    if (is_reported(inspection, first)) return;
    inspection.warn_of_order(
        first,
        {.cause = Cause::ByteOrder,
         .message = fact::is_taken_from_buffer(name_of(group.type)),
         .remedies = {remedy::convert_each_field(false)},
         .evidence = {fact::is_never_set(), fact::takes_first_byte_as_highest(inspection.machine.name)},
         .related = uses,
         .subject = Place::of(clang_getCursorLocation(clang_getTypeDeclaration(plain(group.type)))),
         .provisos = {{{key_of(*field->entity)}, Trait::Set, Proviso::Here, false},
                      {keys, Trait::Converted, Proviso::Here, false},
                      {{group.key}, Trait::Reordered, Proviso::Here, false}}});
  }
}

}  // namespace

void check_unset_fields(Inspection& inspection, const Slots& slots) {
  auto& traits = inspection.testimony.traits;
  for (const std::string& key : records_handled_whole(inspection)) traits.emplace(key, Trait::Reordered);
  for (const auto& [key, group] : slots.groups()) {
    if (!group.may_be_format || !is_packed(group.type) || is_declared_by_system(group.type)) continue;
    for (const Slot* field : group.fields) {
      if (is_set(*field)) traits.emplace(key_of(*field->entity), Trait::Set);
    }
    if (!group.may_be_fixed && fields_of(group.type).size() > 1) check_record(inspection, group);
  }
}

}  // namespace ldwhy::port
