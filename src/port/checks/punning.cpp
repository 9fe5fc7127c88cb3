// One object seen at two widths, through a pointer cast or a short memcpy.

#include "port/checks/inspection.hpp"
#include "port/flow/storage.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// On a 32-bit target the order is that of x86, and only widths that agree on the build machine are news.
void report(Inspection& inspection, const Node& site, const Fact& what, const Remedy& for_order,
            const Nodes& related, const Entity* object = nullptr) {
  if (inspection.machine.is_big_endian) {
    Warning warning{
        Cause::ByteOrder, what, {for_order}, {fact::first_bytes_differ(inspection.machine.name)}, related};
    if (object && !site.place_in_macro()) warning.subject = object->place();
    inspection.warn_of_order(site, std::move(warning));
  } else {
    inspection.warn(site, {Cause::TypeWidth,
                           what,
                           {remedy::use_one_fixed_width()},
                           {fact::widths_agree_only_here(inspection.machine.name)},
                           related,
                           OnHost::Absent});
  }
}

// A pointer counts as a number where its own width is in question.
long long width_of(CXType type) { return is_pointer(type) ? size_of(type) : common_width(type); }

// `void* value` beside a type tag is cast to each type in turn, and each cast fits some caller.
bool is_chosen_by_tag(const Node& cast, const Origins& origins) {
  const auto is_passed_in = [](const Entity* holder) {
    return holder->is_parameter() || holder->sources.size() > 1;
  };
  return std::ranges::any_of(origins.holders, is_passed_in) &&
         is_under_condition(cast, [&](const Node& condition) {
           return !any_within(condition, [&](const Node& part) { return has(origins.holders, part.entity); });
         });
}

// Either side of `*(uint64_t*)to = *(uint64_t*)from`, which moves two floats at once.
bool is_wide_move(const Node& access) {
  if (!access.parent->is(CXBinaryOperator_Assign)) return false;
  const Node& one = without_implicit(access);
  const Node& other = without_implicit(access.sibling());
  const auto real_size = [](const Node& side) {
    return size_of(pointee_of(without_casts(*side.operand()).type()));
  };
  return other.is_element_access() && !other.is_call() && size_of(other.type()) == size_of(one.type()) &&
         real_size(other) == real_size(one);
}

// Whether what is stored through `pointer`, or read through it, depends on which end it points to.
bool touches_value(const Inspection& inspection, const Node& pointer) {
  const Node& whole = with_casts(pointer);
  if (whole.parent->is_element_access()) {
    const Node& access = with_implicit(*whole.parent);
    if (is_wide_move(access)) return false;
    if (access.is_assigned()) return true;
    // Even a test for zero differs if it sees the other part.
    const bool sees_part =
        size_of(pointee_of(pointer.type())) < size_of(pointee_of(without_casts(pointer).type()));
    if (sees_part && is_address_of_one(without_casts(pointer)))
      return inspection.incoming.of_value(pointer).kind != Fate::Converted;
  }
  // `get((int*)&wide)` fills or reads the wrong end, whatever is done with it.
  const CXType real = pointee_of(without_casts(pointer).type());
  if (whole.argument_index() && is_address_of_one(without_casts(pointer)) && is_integer(real) &&
      is_integer(pointee_of(whole.type())) && !is_byte(pointee_of(whole.type())) &&
      number_width(pointee_of(whole.type())) < number_width(real))
    return true;
  if (whole.receiver && !whole.receiver->is_function()) {
    const auto has_meaning = [&](const Node* value) { return !inspection.outgoing.has_fixed_bytes(*value); };
    const Nodes& stored = whole.receiver->element_sources;
    // A number that is copied piece by piece into another of its type.
    const auto is_piece = [&](const Node* value) {
      const Node& piece = without_casts(*value);
      const Entity* view = piece.is_element_access() ? holder_of(piece) : nullptr;
      return view && view->is_local() && !view->sources.empty() &&
             size_of(pointee_of(without_casts(*view->sources[0]).type())) ==
                 size_of(pointee_of(without_casts(pointer).type()));
    };
    if (!stored.empty() && std::ranges::all_of(stored, is_piece)) return false;
    const bool is_one_object = is_address_of_one(without_casts(pointer));
    if (is_one_object ? !stored.empty() : std::ranges::any_of(stored, has_meaning)) return true;
  }
  return inspection.incoming.of_fields(pointee_of(pointer.type()), inspection.incoming.of_value(pointer))
             .kind == Fate::Interpreted;
}

void check_recast(Inspection& inspection, const Node& cast) {
  const CXType seen = pointee_of(cast.type());
  const long long seen_width = width_of(seen);
  if (seen_width <= 1 && plain(seen).kind != CXType_Bool) return;
  const Origins origins = origins_of(*cast.operand(), Reach::Callers);
  if (is_chosen_by_tag(cast, origins)) return;
  for (const Node* object : origins.objects) {
    const CXType real = pointee_of(object->type());
    const long long real_width = width_of(real);
    const Node* access = access_through(cast);
    const bool is_counted_with = real_width == 1 && is_record(real) && is_integer(seen) && access &&
                                 object->is_within(cast) && inspection.machine.is_big_endian &&
                                 inspection.conversions.use_as_number(*access);
    // A struct is often cast to its first member, or to a struct that starts alike.
    if ((real_width <= 1 && !is_counted_with) || real_width == seen_width ||
        (is_record(real) && is_record(seen)))
      continue;
    if ((is_pointer(real) || is_pointer(seen)) && inspection.machine.is_big_endian &&
        (!is_address_of_one(*object) || is_record(real) || is_record(seen)))
      continue;
    const Node* user = with_casts(cast).parent;
    // `get((int*)length)`, where the caller has lent its own `size_t`.
    const bool is_lent_on =
        object->is_within(cast) && object->is_name() && with_casts(cast).argument_index() &&
        (is_typedef_of(real, "size_t ssize_t time_t off_t") || plain(real).kind == CXType_Enum ||
         is_typedef_of(seen, "size_t ssize_t socklen_t")) &&
        number_width(seen) > 0;
    const bool is_read_at_once = user->is_element_access() && object->is_within(cast) &&
                                 !with_implicit(*user).is_assigned() && object->is_name() &&
                                 is_pointer(object->type());
    if (!is_address_of_one(*object) && !is_read_at_once && !is_lent_on &&
        !is_used_as_declared(holder_of(*object)))
      continue;
    const Node& element = object->is(CXUnaryOperator_AddrOf) ? without_implicit(*object->operand()) : *object;
    const bool is_past_array =
        (element.kind() == CXCursor_ArraySubscriptExpr || element.is(CXBinaryOperator_Add)) &&
        !element.children[1]->integer_value() && with_casts(cast).receiver &&
        !with_casts(cast).argument_index() && clang_isConstQualifiedType(plain(seen)) == 0;
    if (is_past_array) continue;
    // What lies past the numbers, or has been a run of bytes in between, is room for something else.
    const auto is_byte_pointer = [](const Entity* step) { return is_byte(pointee_of(step->type())); };
    if (!is_address_of_one(*object) && std::ranges::any_of(origins.holders, is_byte_pointer)) continue;
    const Entity* holder = holder_of(*object);
    if (holder && user->is_element_access() && is_order_probe(*user, holder->sources)) continue;
    if (inspection.machine.is_big_endian && !touches_value(inspection, cast)) continue;
    report(inspection, cast, fact::is_accessed_as(sized(real), false, sized(seen)), remedy::shift_or_assign(),
           {object, user->is_element_access() ? user : nullptr}, holder);
  }
}

void check_reference_cast(Inspection& inspection, const Node& cast) {
  const CXType real = cast.operand()->type();
  const long long seen_width = number_width(cast.type());
  if (seen_width == 0 || number_width(real) <= 1 || seen_width == number_width(real)) return;
  report(inspection, cast, fact::is_accessed_as(sized(real), true, sized(cast.type())), remedy::cast_value(),
         {});
}

// A struct of bit-fields is made from a number, or taken for one.
void check_bit_fields(Inspection& inspection, const Node& site, const Node& from, const Node& to) {
  const CXType source = pointee_of(from.type());
  const CXType target = pointee_of(to.type());
  const CXType record = is_record(source) ? source : target;
  const CXType number = is_record(source) ? target : source;
  if (!is_record(record) || is_union(record) || !is_integer(number) || number_width(number) <= 1 ||
      size_of(record) != size_of(number) || !is_address_of_one(from))
    return;
  const std::vector<Leaf> leaves = leaves_of(record);
  const auto is_ordered = [&](const Leaf& leaf) { return inspection.tests.mentions({leaf.field, ""}); };
  if (std::ranges::none_of(leaves, &Leaf::is_bit_field) || std::ranges::any_of(leaves, is_ordered)) return;
  const Fate fate = &site == &to ? inspection.incoming.of_fields(target, inspection.incoming.of_value(to))
                                 : inspection.incoming.of_object(to, target);
  if (fate.kind != Fate::Interpreted) return;
  inspection.warn_of_order(site, {.cause = Cause::ByteOrder,
                                  .message = fact::is_accessed_as(sized(source), false, sized(target)),
                                  .remedies = {remedy::use_masks()},
                                  .evidence = {fact::bits_fill_from_other_end(inspection.machine.name)},
                                  .related = {fate.at}});
}

// What was put into the start of a wider slot may be taken from there again.
bool has_opposite(const Inspection& inspection, const Copy& copy, CXType to, CXType from) {
  const auto is_same = [](const Node& pointer, CXType type) {
    return clang_equalTypes(clang_getUnqualifiedType(plain(pointee_of(without_casts(pointer).type()))),
                            clang_getUnqualifiedType(plain(type))) != 0;
  };
  return std::ranges::any_of(inspection.buffers.copies(), [&](const Copy& other) {
    return other.size == copy.size && is_same(*other.to, from) && is_same(*other.from, to);
  });
}

// One byte that is copied on its own is a small number, and not a buffer.
Nodes objects_at(const Node& pointer, const Copy& copy) {
  const Node& bare = without_casts(pointer);
  if (copy.size == 1 && is_address_of_one(bare) && is_byte(pointee_of(bare.type()))) return {&bare};
  return origins_of(pointer, Reach::Function).objects;
}

// One whole number, to or from a run of narrower words of which none is picked out.
bool is_kept_in_pieces(const Copy& copy, const Node& pieces, long long width) {
  const Entity* holder = holder_of(pieces);
  const auto picks_one = [&](const Node* use) {
    const Node& whole = with_implicit(*use);
    return use->function == pieces.function && whole.parent->kind() == CXCursor_ArraySubscriptExpr &&
           whole.sibling().integer_value();
  };
  const Node& number = without_casts(pieces.is_within(*copy.to) ? *copy.from : *copy.to);
  return copy.size == width && holder && !is_address_of_one(pieces) && is_address_of_one(number) &&
         !is_integer(pointee_of(number.type())) && std::ranges::none_of(holder->uses, picks_one);
}

void check_short_copy(Inspection& inspection, const Copy& copy) {
  const Nodes targets = objects_at(*copy.to, copy);
  const Nodes sources = objects_at(*copy.from, copy);
  if (targets.size() != 1 || sources.size() != 1) return;
  const CXType to = pointee_of(targets[0]->type());
  const CXType from = pointee_of(sources[0]->type());
  const long long to_width = width_of(to);
  const long long from_width = width_of(from);
  if (to_width == 0 || from_width == 0 || (is_record(element_of(to)) && is_record(element_of(from)))) return;
  // A struct may be kept in an array of words that is only room for it.
  const Node& words = is_record(to) ? *sources[0] : *targets[0];
  if ((is_record(to) || is_record(from)) && !is_address_of_one(words) &&
      !is_used_as_declared(holder_of(words)))
    return;
  if (std::min(to_width, from_width) == 1 && copy.size != 1) return;
  const bool is_partial =
      copy.size && *copy.size > 0 && (*copy.size % to_width != 0 || *copy.size % from_width != 0);
  if (to_width == from_width && !is_partial) return;
  if (inspection.machine.is_big_endian) {
    if (is_pointer(to) && !is_address_of_one(*targets[0])) return;
    // Even a test for zero differs if it sees the other part.
    const Fate::Kind fate = inspection.incoming.of_object(*targets[0], to).kind;
    if (fate == Fate::Converted || (fate == Fate::Carried && to_width > from_width)) return;
    if (!inspection.outgoing.native_object(*sources[0], from)) return;
    // The first byte of a constant 1 is the test of the order itself.
    const Entity* probe = holder_of(*sources[0]);
    if (to_width == 1 && probe && probe->is_local() && probe->sources.size() == 1 &&
        probe->sources[0]->integer_value() == 1)
      return;
    const Entity* slot = holder_of(to_width > from_width ? *targets[0] : *sources[0]);
    const auto is_computed = [](const Node* value) {
      return !is_symmetric(*value) && !value->argument_index();
    };
    if (is_kept_in_pieces(copy, to_width > from_width ? *sources[0] : *targets[0],
                          std::max(to_width, from_width)))
      return;
    if (slot && has_opposite(inspection, copy, to, from) && std::ranges::none_of(slot->sources, is_computed))
      return;
  }
  report(inspection, *copy.call,
         fact::copies_part(copy.call->callee(), copy.size.value_or(0), sized(from), sized(to)),
         remedy::copy_at_one_width(), {});
}

}  // namespace

void check_punning(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    if (!node.parent || node.parent->kind() == CXCursor_UnaryExpr) continue;
    if (node.is_cast() && is_pointer(node.type()) && node.operand() && is_pointer(node.operand()->type())) {
      const bool converts = clang_equalTypes(plain(node.type()), plain(node.operand()->type())) == 0;
      if (converts) check_recast(inspection, node);
      if (converts && inspection.machine.is_big_endian)
        check_bit_fields(inspection, node, without_casts(node), node);
    } else if (node.is_explicit_cast() && number_width(node.type()) > 0 && !node.operand()->is_implicit()) {
      // A cast of a value reads its operand first, which shows as an implicit conversion.
      const bool names_object = node.operand()->is_name() || node.operand()->is_element_access();
      const Entity* named = node.operand()->entity;
      const bool is_constant = named && named->cursor.kind == CXCursor_EnumConstantDecl;
      const auto [begin, end] = node.extent();
      const auto is_ampersand = [](const Token& token) { return token.text == "&"; };
      if (names_object && !is_constant &&
          std::ranges::any_of(inspection.program.unit()
                                  .text(node.place().file)
                                  .between(begin, std::min(end, node.operand()->extent().first)),
                              is_ampersand)) {
        check_reference_cast(inspection, node);
      }
    }
  }
  for (const Copy& copy : inspection.buffers.copies()) {
    check_short_copy(inspection, copy);
    if (inspection.machine.is_big_endian)
      check_bit_fields(inspection, *copy.call, without_casts(*copy.from), without_casts(*copy.to));
  }
}

}  // namespace ldwhy::port
