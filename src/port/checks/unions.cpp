// A union that is written at one width and read at another.

#include "port/checks/inspection.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

struct Access {
  const Node* node;   // Where the member is named, or the union is initialised.
  const Node* whole;  // With the indices and fields that follow.
  const Entity* member;
  const Entity* owner;  // The variable that the union is reached from; null for `this`.
  long long width;
  bool is_write;
  const Node* value = nullptr;
};

bool is_union_member(const Entity* entity) {
  return entity && entity->is_field() &&
         clang_getCursorSemanticParent(entity->cursor).kind == CXCursor_UnionDecl;
}

long long width_at(const Node& node) {
  const bool is_bit_field =
      node.is_name() && node.entity && clang_Cursor_isBitField(node.entity->cursor) != 0;
  return is_bit_field ? -1 : common_width(node.type());
}

// The union member that `node` names, which may lie in an unnamed struct.
const Entity* member_named_by(const Program& program, const Node& node, CXCursor& record) {
  if (node.kind() != CXCursor_MemberRefExpr || !node.entity || !node.entity->is_field()) return nullptr;
  record = clang_getCursorSemanticParent(node.entity->cursor);
  if (record.kind == CXCursor_StructDecl && clang_Cursor_isAnonymousRecordDecl(record) != 0) {
    record = clang_getCursorSemanticParent(record);
  }
  const bool is_named = !node.entity->name.empty() && !contains(node.entity->name, "(anonymous");
  return record.kind == CXCursor_UnionDecl && is_named ? program.find(node.entity->cursor) : nullptr;
}

const Entity* root_of(const Node& node) {
  if (node.kind() == CXCursor_DeclRefExpr) return node.entity;
  return node.operand() ? root_of(*node.operand()) : nullptr;
}

std::optional<Access> access_at(const Node& node, const Entity& member) {
  Access access{&node, &node, &member, root_of(node), 0, false};
  while (const Node* outer = with_implicit(*access.whole).parent) {
    const bool goes_inside = outer->is_element_access() ||
                             (outer->kind() == CXCursor_MemberRefExpr && !is_pointer(access.whole->type()));
    if (!goes_inside || is_pointer(access.whole->type()) || !outer->operand() ||
        !access.whole->is_within(*outer->operand()))
      break;
    access.whole = outer;
  }
  access.width = width_at(*access.whole);
  const Node& used = with_casts(*access.whole);
  if (access.width == 0 || !used.parent || used.parent->kind() == CXCursor_UnaryExpr) return std::nullopt;
  if (used.is_assigned()) {
    access.is_write = true;
    access.value = &used.sibling();
  } else if (is_array(access.whole->type()) || used.parent->is(CXUnaryOperator_AddrOf)) {
    // Only the calls that are known say whether a pointer is for reading or writing.
    const Node& pointer = used.parent->is(CXUnaryOperator_AddrOf) ? with_casts(*used.parent) : used;
    const auto transfer = as_transfer(*pointer.parent);
    const auto copy = as_copy(*pointer.parent);
    if ((!transfer && !copy) || access.width != 1) return std::nullopt;
    access.is_write = transfer ? transfer->direction == Direction::In : copy->to == &pointer;
  }
  return access;
}

const Node& statement_of(const Node& node) {
  const Node* statement = &node;
  const auto only_repeats = [](CXCursorKind kind) {
    return kind == CXCursor_ForStmt || kind == CXCursor_WhileStmt || kind == CXCursor_DoStmt;
  };
  while (const Node* outer = statement->parent) {
    const bool is_loop_body =
        outer->kind() == CXCursor_CompoundStmt && outer->parent && only_repeats(outer->parent->kind());
    if ((outer->kind() == CXCursor_CompoundStmt && !is_loop_body) || outer->condition() ||
        outer->kind() == CXCursor_Constructor)
      break;
    statement = outer;
  }
  return *statement;
}

// Two fields of one struct, named or not, lie side by side.
bool are_neighbours(const Access& one, const Access& other) {
  if (one.member == other.member) return one.width != other.width && !is_union(one.member->type());
  return !is_union(one.member->record()) &&
         clang_equalTypes(one.member->record(), other.member->record()) != 0;
}

// Whether `write` has run whenever `read` does, with no test in between that could be of a tag.
bool leads_to(const Access& write, const Access& read) {
  if (write.node->function != read.node->function || write.owner != read.owner) return false;
  const Node& first = statement_of(*write.node);
  if (!first.parent || first.parent->condition() || !read.node->is_within(*first.parent)) return false;
  bool has_begun = false;
  for (const Node* statement : first.parent->children) {
    const bool is_label = statement->kind() == CXCursor_CaseStmt || statement->kind() == CXCursor_DefaultStmt;
    if (has_begun && is_label) return false;
    if (read.node->is_within(*statement)) {
      // In `u.a = u.b` the read comes first.
      if (!has_begun && (statement != &first || (write.value && read.node->is_within(*write.value))))
        return false;
      return !is_under_condition(*read.node, [&](const Node& condition) {
        return condition.is_within(*statement) && any_within(condition, [&](const Node& part) {
                 return part.kind() == CXCursor_MemberRefExpr && !is_union_member(part.entity);
               });
      });
    }
    has_begun = has_begun || statement == &first;
  }
  return false;
}

// The writes whose bytes `read` sees.
std::vector<const Access*> writes_seen_by(const Access& read, const std::vector<Access>& all) {
  std::vector<const Access*> writes;
  for (const Access& write : all) {
    if (&write == &read) break;
    if (!write.is_write || write.node->function != read.node->function || write.owner != read.owner) continue;
    if (are_neighbours(write, read)) continue;
    if (!writes.empty() && writes[0]->member != write.member && writes[0]->width != write.width)
      writes.clear();
    if (leads_to(write, read)) writes.push_back(&write);
  }
  const auto is_written = [&](const Access& other) { return other.is_write && other.width == read.width; };
  if (!writes.empty() || std::ranges::any_of(all, is_written)) return writes;
  // Nothing ever writes this member, so it is a view of another, unless a tag says that another file did.
  if (is_in_branch(*read.node)) return writes;
  for (const Access& write : all) {
    const bool is_overlay =
        common_width(write.member->type()) > 0 && common_width(read.member->type()) > 0 &&
        (size_of(write.member->type()) == size_of(read.member->type()) || read.whole == read.node);
    const bool has_parts = write.whole != write.node || read.whole != read.node;
    if (write.is_write && is_overlay && has_parts && !are_neighbours(write, read)) writes.push_back(&write);
  }
  return writes;
}

// `one.word == other.word`
bool is_compared_with_its_like(const Access& read) {
  const Node& whole = with_casts(*read.whole);
  return (whole.parent->is(CXBinaryOperator_EQ) || whole.parent->is(CXBinaryOperator_NE)) &&
         holder_of(whole.sibling()) == read.member;
}

void check_read(Inspection& inspection, const Access& read, const std::vector<Access>& all) {
  const Entity* function = read.node->function->entity;
  if (function && names_swap(function->name)) return;
  const std::vector<const Access*> writes = writes_seen_by(read, all);
  if (writes.empty() || writes.back()->width == read.width) return;
  const Access& write = *writes.back();
  Nodes values;
  Nodes lines;
  for (const Access* each : writes) {
    if (each->value) values.push_back(each->value);
    lines.push_back(each->node);
  }
  lines.push_back(read.node);
  const Fact what = fact::union_is_read_as(name_of(element_of(write.whole->type())),
                                           name_of(element_of(read.whole->type())));
  if (!inspection.machine.is_big_endian) {
    inspection.warn(*read.node, {Cause::TypeWidth,
                                 what,
                                 {remedy::give_members_fixed_width()},
                                 {fact::widths_agree_only_here(inspection.machine.name)},
                                 lines,
                                 OnHost::Absent});
    return;
  }
  const auto is_fixed = [&](const Node* value) { return inspection.outgoing.has_fixed_bytes(*value); };
  if (write.width > read.width ? is_order_probe(*read.whole, values)
                               : is_compared_with_pattern(*with_casts(*read.whole).parent))
    return;
  // `struct in_addr`
  if (is_record(write.member->type()) && is_declared_by_system(write.member->type())) return;
  if (write.width > read.width && !values.empty() && std::ranges::all_of(values, is_fixed)) return;
  if (inspection.tests.governs(*write.node) || inspection.tests.governs(*read.node) ||
      inspection.tests.mentions(*read.member) || inspection.tests.mentions(*write.member)) {
    return;
  }
  // Bit-fields that are kept in a number and taken out again.
  const auto sets_bits = [&](const Access& other) { return other.is_write && other.member == read.member; };
  const auto is_kept = [](const Node* value) { return holder_of(*value) || without_casts(*value).is_call(); };
  if (read.width == -1 && std::ranges::any_of(all, sets_bits) && std::ranges::all_of(values, is_kept)) return;
  const Fate fate = inspection.incoming.of_value(*read.whole);
  // Which part of a number is overwritten matters wherever the number goes.
  const bool patches = std::ranges::any_of(all, [&](const Access& whole) {
    return whole.is_write && whole.width == read.width && whole.value && !is_fixed(whole.value) &&
           leads_to(whole, write) && write.whole->kind() == CXCursor_ArraySubscriptExpr &&
           write.whole->children[1]->integer_value();
  });
  const bool is_joined = write.width < read.width;
  if (is_joined && (fate.kind != Fate::Interpreted || is_compared_with_its_like(read)) && !patches) return;
  const Access& narrow = is_joined ? write : read;
  const Access& wide = is_joined ? read : write;
  inspection.warn_of_order(
      is_joined ? *writes[0]->node : *read.node,
      {.cause = Cause::ByteOrder,
       .message = what,
       .remedies = {remedy::keep_one_integer()},
       .evidence = {fact::overlaps_other_end(narrow.member->name, wide.member->name,
                                             inspection.machine.name)},
       .related = lines,
       .subject = narrow.member->place(),
       .is_suspected = is_joined && with_casts(*read.whole).parent->kind() == CXCursor_ArraySubscriptExpr});
}

// `value.wide = n;` in one function and `value.narrow` in another, where nothing ever writes the narrow
// member.
void check_unwritten(Inspection& inspection, const Access& read, const std::vector<Access>& all) {
  const auto is_plain = [](const Access& access) {
    return access.whole == access.node && is_integer(access.node->type());
  };
  const auto is_wider_write = [&](const Access& other) {
    return other.is_write && is_plain(other) && other.width > read.width && !are_neighbours(other, read);
  };
  const auto write = std::ranges::find_if(all, is_wider_write);
  const auto is_written = [&](const Access& other) { return other.is_write && other.width == read.width; };
  if (!is_plain(read) || write == all.end() || std::ranges::any_of(all, is_written) ||
      std::ranges::any_of(read.member->uses, is_lent) || is_in_branch(*read.node) ||
      inspection.tests.mentions(*read.member) ||
      clang_Location_isFromMainFile(clang_getCursorLocation(read.member->cursor)) == 0)
    return;
  inspection.warn_of_order(*read.node, {.cause = Cause::ByteOrder,
                                        .message = fact::union_is_read_as(name_of(write->node->type()),
                                                                          name_of(read.node->type())),
                                        .remedies = {remedy::keep_one_integer()},
                                        .evidence = {fact::overlaps_other_end(
                                            read.member->name, write->member->name, inspection.machine.name)},
                                        .related = {write->node}});
}

// `union { uint16_t word; struct { uint8_t low, high; }; }`, whose names say which end is which.
void check_named_parts(Inspection& inspection, const std::vector<Access>& all) {
  const auto is_named_part = [](const Access& access) {
    const Entity* field = access.whole->is_name() ? access.whole->entity : nullptr;
    return field && access.width > 0 && !is_union(field->record()) &&
           is_one_of(lowercase(field->name), "l h lo hi low high lsb msb lsw msw");
  };
  const auto part = std::ranges::find_if(all, is_named_part);
  if (part == all.end() || !part->whole->entity->definition) return;
  const Entity& field = *part->whole->entity;
  const auto whole = std::ranges::find_if(all, [&](const Access& access) {
    return access.whole == access.node && is_union(access.member->record()) &&
           fields_of(access.member->record()).size() <= 2 && access.width > part->width &&
           number_width(access.node->type()) == size_of(field.record());
  });
  if (whole == all.end() || inspection.tests.mentions(field) || inspection.tests.governs(*field.definition) ||
      inspection.tests.is_in_order_macro(*field.definition) || inspection.tests.is_decided(*part->node))
    return;
  inspection.warn(
      *part->whole,
      {.cause = Cause::ByteOrder,
       .message = fact::union_is_read_as(name_of(whole->node->type()), name_of(field.type())),
       .remedies = {remedy::keep_one_integer()},
       .evidence = {fact::overlaps_other_end(field.name, whole->member->name, inspection.machine.name)},
       .related = {whole->node},
       .subject = field.place(),
       .changes_subject = true});
}

}  // namespace

void check_unions(Inspection& inspection) {
  std::vector<std::pair<CXCursor, std::vector<Access>>> unions;
  const auto add = [&](CXCursor record, const Access& access) {
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(record)) != 0) return;
    auto found = std::ranges::find_if(
        unions, [&](const auto& entry) { return clang_equalCursors(entry.first, record) != 0; });
    if (found == unions.end()) found = unions.insert(found, {record, {}});
    found->second.push_back(access);
  };
  for (const Node& node : inspection.program.nodes()) {
    CXCursor record{};
    if (const Entity* member = member_named_by(inspection.program, node, record)) {
      if (const auto access = access_at(node, *member)) add(record, *access);
    }
    // An item of an initialiser list, or of a constructor's.
    if (is_union_member(node.receiver) && !node.parent->is(CXBinaryOperator_Assign) && !node.is_step() &&
        node.kind() != CXCursor_CompoundAssignOperator && common_width(node.receiver->type()) > 0) {
      const Node* declaration = &node;
      while (declaration->parent && declaration->kind() != CXCursor_VarDecl)
        declaration = declaration->parent;
      const Entity* owner = declaration->kind() == CXCursor_VarDecl ? declaration->entity : nullptr;
      add(clang_getCursorSemanticParent(node.receiver->cursor),
          {&node, node.receiver->definition ? node.receiver->definition : &node, node.receiver, owner,
           common_width(node.receiver->type()), true, &node});
    }
  }
  for (const auto& [record, accesses] : unions) {
    const size_t earlier = inspection.suspicions.size();
    for (const Access& access : accesses) {
      if (access.is_write) continue;
      check_read(inspection, access, accesses);
      if (inspection.machine.is_big_endian) check_unwritten(inspection, access, accesses);
    }
    if (inspection.machine.is_big_endian && inspection.suspicions.size() == earlier)
      check_named_parts(inspection, accesses);
  }
}

}  // namespace ldwhy::port
