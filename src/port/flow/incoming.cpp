#include "port/flow/incoming.hpp"

#include "port/flow/conversions.hpp"
#include "port/flow/origins.hpp"
#include "port/flow/reaching.hpp"
#include "port/syntax/names.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kDeepestSearch = 4;

// Within one variable a conversion settles the matter; among callers each one must convert.
void keep_stronger(Fate& fate, const Fate& other, Fate::Kind strongest) {
  if (fate.kind != strongest && (other.kind == strongest || fate.kind == Fate::Carried)) fate = other;
}

bool passes_value_on(const Node& outer, const Node& inner) {
  if (outer.is_element_access()) return outer.operand() == &inner;
  if (outer.kind() == CXCursor_MemberRefExpr) return outer.entity && outer.entity->is_function();
  if (outer.kind() == CXCursor_ConditionalOperator) return outer.condition() != &inner;
  if (outer.is_call() && outer.object && &inner == outer.children[0]) return outer.is_element_access();
  const bool moves_pointer =
      outer.is(CXBinaryOperator_Add) || outer.is(CXBinaryOperator_Sub) || outer.is_step();
  return outer.is_cast() || outer.is(CXUnaryOperator_AddrOf) || outer.is(CXUnaryOperator_Not) ||
         (moves_pointer && is_pointer(inner.type()) && is_pointer(outer.type()));
}

bool is_accessor_of(const Node& call, const Node& callee) {
  return call.is_element_access() && call.is_call() && call.children[0] == &callee;
}

bool is_word_load(const Node& node) {
  const bool is_field =
      node.kind() == CXCursor_MemberRefExpr && node.operand() && is_pointer(node.operand()->type());
  if ((!node.is_element_access() && !is_field) || node.is_call() || is_byte(node.type())) return false;
  // `((struct unaligned*)bytes)->word`, as against a field of an object that was handed over as a `void*`.
  if (is_field && size_of(pointee_of(node.operand()->type())) > 8) return false;
  const Node& pointer = without_implicit(*node.operand());
  return pointer.is_explicit_cast() && !points_to_object(without_casts(pointer));
}

// A field that this unit only fills is there for another to read. Some kinds of word are never counted with.
bool is_number_for_others(const Entity& entity) {
  const auto is_written = [](const Node* use) { return with_implicit(*use).is_assigned(); };
  return entity.is_field() && is_integer(entity.type()) && !entity.is_system() &&
         std::ranges::all_of(entity.uses, is_written) &&
         !has_part(entity.name, "addr ip port mask key id hash magic tag cookie token seed");
}

// The constants that `mask` can be, or nothing if it can be something else.
Nodes constants_of(const Node& mask, int depth = 0) {
  const Node& bare = without_casts(mask);
  if (mask.integer_value()) return {&mask};
  Nodes choices;
  if (bare.kind() == CXCursor_ConditionalOperator)
    choices.assign(bare.children.begin() + 1, bare.children.end());
  if (bare.is_name() && bare.entity && bare.entity->is_local()) choices = bare.entity->sources;
  Nodes constants;
  for (const Node* choice : depth < kDeepestSearch ? choices : Nodes()) {
    const Nodes more = constants_of(*choice, depth + 1);
    if (more.empty()) return {};
    append(constants, more);
  }
  return constants;
}

// A mask for each character of a word, which is applied to a second word too: the two are to be compared.
bool masks_two_alike(const Node& mask) {
  const auto repeats = [](const Node* constant) {
    const auto bits = static_cast<unsigned long long>(constant->integer_value().value_or(0));
    const long long half = 4 * number_width(constant->type());
    return half >= 16 && bits >> half == (bits & ((1ULL << half) - 1));
  };
  const Nodes constants = constants_of(mask);
  if (constants.empty() || !std::ranges::all_of(constants, repeats)) return false;
  const bool is_symmetric_mask =
      std::ranges::all_of(constants, [](const Node* one) { return is_symmetric(*one); });
  return is_symmetric_mask || any_within(*mask.function, [&](const Node& other) {
           if (&other == mask.parent || other.binary_operator() != mask.parent->binary_operator())
             return false;
           const Node& twin = *other.children[mask.parent->children[0] == &mask ? 0 : 1];
           return holder_of(twin) == holder_of(mask) && twin.integer_value() == mask.integer_value();
         });
}

}  // namespace

bool is_symmetric(const Node& value) {
  const auto constant = value.integer_value();
  if (!constant) return false;
  const auto bits = static_cast<unsigned long long>(*constant);
  for (long long byte = 1; byte < number_width(value.type()); ++byte) {
    if ((bits >> 8 * byte & 0xff) != (bits & 0xff)) return false;
  }
  return true;
}

bool is_splat(const Node& value) {
  const Node& bare = without_casts(value);
  if (bare.is_name() && bare.entity && bare.entity->is_local() && bare.entity->sources.size() == 1 &&
      !without_casts(*bare.entity->sources[0]).is_name())
    return is_splat(*bare.entity->sources[0]);
  return bare.is(CXBinaryOperator_Mul) && std::ranges::any_of(bare.children, [](const Node* side) {
           return is_symmetric(*side) && (side->integer_value().value_or(0) & 0xffff) == 0x0101;
         });
}

bool is_defined_by_conversion(CXCursor constant) {
  const Place place = Place::of(clang_getCursorLocation(constant));
  size_t size = 0;
  const char* content =
      place.file ? clang_getFileContents(clang_Cursor_getTranslationUnit(constant), place.file, &size)
                 : nullptr;
  if (!content || place.offset >= size) return false;
  constexpr size_t kLongestDefinition = 200;
  const std::string_view rest = std::string_view(content, size).substr(place.offset, kLongestDefinition);
  const std::vector<std::string_view> words =
      tokens(rest.substr(0, rest.find_first_of(",;}/")), "=()|<~ \t\r\n");
  return words.size() > 2 && std::ranges::any_of(words.begin() + 1, words.end(), names_conversion);
}

bool has_fixed_order(CXType type) {
  if (plain(type).kind == CXType_Enum) {
    // The first may be a plain 0.
    int left = 3;
    bool is_converted = false;
    for_each_child(clang_getTypeDeclaration(plain(type)), [&](CXCursor child) {
      if (child.kind == CXCursor_EnumConstantDecl && left-- > 0)
        is_converted = is_converted || is_defined_by_conversion(child);
    });
    return is_converted;
  }
  return has_little_endian_type(type) ||
         is_typedef_of(
             type, "in_addr_t in_port_t __be16 __be32 __be64 be16 be32 be64 be16_t be32_t be64_t __sum16");
}

bool has_little_endian_type(CXType type) {
  return is_typedef_of(type, "__le16 __le32 __le64 le16 le32 le64 sle16 sle32 sle64 le16_t le32_t le64_t");
}

bool Incoming::is_filled_raw(const Entity& entity) const {
  return std::ranges::any_of(entity.uses, [](const Node* use) {
    const Node* inner = use;
    while (inner->parent &&
           (passes_value_on(*inner->parent, *inner) || is_accessor_of(*inner->parent, *inner)))
      inner = inner->parent;
    if (!inner->parent) return false;
    if (const auto transfer = as_transfer(*inner->parent)) {
      return transfer->buffer == inner && transfer->direction == Direction::In;
    }
    const auto copy = as_copy(*inner->parent);
    return copy && copy->to == inner && origins_of(*copy->from, Reach::Function).objects.empty();
  });
}

bool Incoming::is_raw(const Node& value, int depth) const {
  const Node& bare = without_casts(value);
  if (is_word_load(bare)) return true;
  if (depth == kDeepestSearch) return false;
  const auto is_raw_too = [&](const Node* inner) { return is_raw(*inner, depth + 1); };
  const bool is_masked = (bare.is(CXBinaryOperator_And) || bare.is(CXBinaryOperator_Or)) &&
                         (is_symmetric(*bare.children[1]) || masks_two_alike(*bare.children[1]));
  if (is_masked || bare.is(CXUnaryOperator_Not) || bare.is(CXBinaryOperator_Xor) ||
      bare.kind() == CXCursor_ConditionalOperator) {
    return std::ranges::any_of(bare.children, is_raw_too);
  }
  const Entity* entity = bare.is_call() && !bare.is_element_access() ? bare.entity : holder_of(bare);
  if (!entity) return false;
  const auto is_cast_bytes = [](const Node* source) {
    return is_pointer(source->type()) && points_to_object(*source) &&
           !points_to_object(without_casts(*source));
  };
  const auto holds_raw = [&] {
    return is_filled_raw(*entity) || std::ranges::any_of(entity->sources, is_raw_too);
  };
  return raw_.get(*entity, depth, holds_raw) ||
         (bare.is_element_access() && std::ranges::any_of(entity->sources, is_cast_bytes));
}

// A constant or a function that gives what fits the machine.
bool Incoming::is_made_for_order(const Node& value) const {
  const auto asks = [&](const Node* source) {
    return any_within(*source,
                      [&](const Node& part) { return part.children.empty() && tests_.governs(part); });
  };
  if (!value.entity) return false;
  return value.entity->cursor.kind == CXCursor_EnumConstantDecl
             ? is_defined_by_conversion(value.entity->cursor)
             : std::ranges::any_of(value.entity->sources, asks);
}

bool Incoming::ignores_order(const Node& other) const {
  const Node& bare = without_casts(other);
  return is_symmetric(other) || is_symmetric(bare) || is_splat(bare) || is_raw(other) ||
         names_conversion(bare.callee()) || has_fixed_order(bare.type()) || tests_.governs(other) ||
         is_made_for_order(bare);
}

Fate Incoming::of_argument(const Node& argument) const {
  const Node& call = *argument.parent;
  const std::string_view name = call.callee();
  if (is_accessor_call(call) && number_width(argument.type()) > 0) return {Fate::Interpreted, &argument};
  if (call.entity && tests_.converts(*call.entity)) return {Fate::Converted, &call};
  // `fold(one) == fold(other)`
  const Node& result = with_casts(call);
  const bool is_compared = result.parent->is(CXBinaryOperator_EQ) || result.parent->is(CXBinaryOperator_NE);
  if (is_compared && call.entity && call.arguments.size() == 1 && is_integer(argument.type()) &&
      without_casts(result.sibling()).entity == call.entity)
    return {};
  if (argument.receiver) return of_entity(*argument.receiver);
  // The body of such a swap may well hold the test.
  if (names_swap(name) && !call.entity->is_system() && !name.starts_with("__"))
    return {Fate::Converted, &call};
  // `std::transform(first, last, first, ntohl)`
  const auto converts = [](const Node& node) {
    return node.kind() == CXCursor_DeclRefExpr && node.entity && node.entity->is_function() &&
           (names_conversion(node.entity->name) || node.entity->name.starts_with("__bswap"));
  };
  if (is_one_of(name, "transform for_each") && any_within(call, converts)) return {Fate::Converted, &call};
  if (const auto copy = as_copy(call);
      copy && copy->from == &argument && points_to_object(without_casts(*copy->to))) {
    const Entity* holder = holder_of(*copy->to);
    return holder ? of_entity(*holder) : Fate{};
  }
  if (as_transfer(call) || as_copy(call) || is_one_of(name, "memcmp memset free")) {
    return is_integer(argument.type()) ? Fate{Fate::Interpreted, &argument} : Fate{};
  }
  // `keep(store, &word, 4)` takes it as bytes.
  const size_t next = *argument.argument_index() + 1;
  const bool is_run_of_bytes =
      takes_bytes(argument) && next < call.arguments.size() && is_integer(call.arguments[next]->type());
  return is_run_of_bytes ? Fate{} : Fate{Fate::Interpreted, &argument};
}

// Nothing if the parent's value is as raw as the operand's.
std::optional<Fate> Incoming::of_operand(const Node& operand) const {
  const Node& outer = *operand.parent;
  const Fate interpreted{Fate::Interpreted, &operand};
  if (outer.is_cast() && is_integer(outer.type()) &&
      number_width(outer.type()) < number_width(operand.type())) {
    // One byte of it, as in `(uint8_t)word`; but `ntohs(word)` narrows too.
    const Node& whole = with_casts(outer);
    return whole.argument_index() && names_conversion(whole.parent->callee()) ? Fate{Fate::Converted, &whole}
                                                                              : interpreted;
  }
  if (passes_value_on(outer, operand) || is_accessor_of(outer, operand)) return std::nullopt;
  if (operand.argument_index()) return of_argument(operand);
  if (outer.is(CXBinaryOperator_EQ) || outer.is(CXBinaryOperator_NE)) {
    return is_pointer(operand.type()) || ignores_order(operand.sibling()) ? Fate{} : interpreted;
  }
  const CXBinaryOperatorKind operation = outer.binary_operator();
  if (operation >= CXBinaryOperator_And && operation <= CXBinaryOperator_Or) {
    // `word ^ 1` only makes it unlike itself.
    const bool is_bytewise =
        ignores_order(operand.sibling()) || masks_two_alike(operand.sibling()) ||
        (operation == CXBinaryOperator_Xor && operand.sibling().integer_value().value_or(1) == 1);
    return is_bytewise ? std::nullopt : std::optional(interpreted);
  }
  if (operation >= CXBinaryOperator_AndAssign && operation <= CXBinaryOperator_OrAssign) {
    const Node& other = without_casts(operand.sibling());
    const bool joins_arrays = other.is_element_access() && without_casts(operand).is_element_access() &&
                              number_width(other.type()) == number_width(operand.type());
    if (outer.children[0] == &operand)
      return joins_arrays || ignores_order(operand.sibling()) || masks_two_alike(operand.sibling())
                 ? Fate{}
                 : interpreted;
    return outer.receiver ? of_entity(*outer.receiver) : Fate{};
  }
  // `(word - 0x01010101) & ~word & 0x80808080` looks for a zero byte wherever it is.
  const bool is_sum = operation == CXBinaryOperator_Add || operation == CXBinaryOperator_Sub;
  if (is_sum && is_symmetric(operand.sibling()) && operand.sibling().integer_value() > 0xffff)
    return std::nullopt;
  const bool is_truth = outer.is(CXUnaryOperator_LNot) || operation == CXBinaryOperator_LAnd ||
                        operation == CXBinaryOperator_LOr;
  const bool is_computed = clang_isExpression(outer.kind()) != 0 && !is_truth && !operand.is_assigned() &&
                           number_width(operand.type()) > 0 && outer.kind() != CXCursor_UnaryExpr &&
                           outer.kind() != CXCursor_ConditionalOperator;
  const bool escapes = outer.kind() == CXCursor_ReturnStmt || outer.kind() == CXCursor_SwitchStmt;
  return is_computed || escapes ? interpreted : Fate{};
}

Fate Incoming::of_value(const Node& value) const {
  // What is done with one field says nothing of the others.
  const Node* access = with_implicit(value).parent;
  if (value.is_name() && access && stored_width(*access) > 0 && access->kind() == CXCursor_MemberRefExpr)
    return {};
  if (tests_.governs(value) || tests_.is_conditional_swap(value)) return {Fate::Converted, &value};
  bool is_viewed_as_bytes = false;
  Fate fate;
  for (const Node* node = &value; node->parent; node = node->parent) {
    is_viewed_as_bytes = is_viewed_as_bytes || is_byte(pointee_of(node->type()));
    if (has_fixed_order(node->type())) return {Fate::Converted, node};
    if (node->receiver && !node->argument_index() && !node->is_step() &&
        node->kind() != CXCursor_CompoundAssignOperator) {
      // Stored into bytes again.
      if (node->parent->is(CXBinaryOperator_Assign) && is_word_load(without_implicit(node->sibling())))
        return {};
      const bool fills_callers =
          node->receiver->is_parameter() && node->receiver->is_indirect() && !is_pointer(node->type());
      fate = fills_callers ? of_storage(*node->receiver, 0) : of_entity_after(*node->receiver, *node);
      if (fate.kind == Fate::Carried && is_number_for_others(*node->receiver))
        fate = {Fate::Interpreted, node, node->receiver};
      break;
    }
    if (const auto settled = of_operand(*node)) {
      fate = *settled;
      break;
    }
  }
  return is_viewed_as_bytes && fate.kind == Fate::Interpreted ? Fate{} : fate;
}

Fate Incoming::of_entity(const Entity& entity) const {
  const auto [entry, is_new] = fates_.try_emplace(&entity);
  Fate& remembered = entry->second;
  if (!is_new) return remembered;
  if (has_fixed_order(entity.type()) || (!entity.is_function() && tests_.mentions(entity))) {
    return remembered = {Fate::Converted};
  }
  // `size = get_be32((uint8_t*)&size)`
  const auto rereads = [&](const Node* source) {
    return without_casts(*source).is_call() &&
           std::ranges::any_of(without_casts(*source).arguments, [&](const Node* bytes) {
             return is_byte(pointee_of(bytes->type())) && is_address_of_one(without_casts(*bytes)) &&
                    holder_of(*bytes) == &entity;
           });
  };
  if (std::ranges::any_of(entity.sources, rereads)) return remembered = {Fate::Converted};
  Fate fate;
  for (const Node* use : entity.uses) {
    keep_stronger(fate, of_value(*use), entity.is_function() ? Fate::Interpreted : Fate::Converted);
  }
  // What other files can see is taken to be used there.
  const bool is_exported =
      entity.is_function() && entity.uses.empty() &&
      clang_getCursorLinkage(entity.cursor) == CXLinkage_External &&
      clang_Location_isFromMainFile(clang_getCursorLocation(entity.definition->cursor)) != 0;
  if (is_exported) fate = {Fate::Interpreted};
  return remembered = fate;
}

// A variable that takes one word after another may have only some of them converted.
Fate Incoming::of_entity_after(const Entity& entity, const Node& event) const {
  const Fate whole = of_entity(entity);
  if (whole.kind != Fate::Converted || !whole.at || !is_plain_variable(entity)) return whole;
  const auto [entry, is_new] = later_fates_.try_emplace(&event, whole);
  if (!is_new) return entry->second;
  Fate& remembered = entry->second;
  Fate fate;
  for (const Node* use : uses_after(entity, event)) keep_stronger(fate, of_value(*use), Fate::Converted);
  return remembered = fate.kind == Fate::Interpreted ? fate : whole;
}

// What a pointer or reference is filled with is used by whoever supplied it.
Fate Incoming::of_storage(const Entity& entity, int depth) const {
  Fate fate = of_entity(entity);
  if (fate.kind == Fate::Converted || depth == kDeepestSearch) return fate;
  const bool is_shared =
      !entity.is_local() && (!entity.is_parameter() || (entity.is_indirect() && entity.sources.empty()));
  if (is_shared && fate.kind == Fate::Carried) return {Fate::Interpreted};
  if (!entity.is_indirect()) return fate;
  const Fate of_owners = owners_.get(entity, depth, [&] {
    Fate strongest;
    for (const Node* source : entity.sources) {
      const Entity* owner = holder_of(*source);
      if (owner && owner != &entity)
        keep_stronger(strongest, of_storage(*owner, depth + 1), Fate::Interpreted);
    }
    return strongest;
  });
  return of_owners.kind == Fate::Carried ? fate : of_owners;
}

Fate Incoming::of_fields(CXType type, Fate whole) const {
  if (!is_record(element_of(type)) || whole.kind == Fate::Converted) return whole;
  for (const Leaf& leaf : leaves_of(type)) {
    const Entity* field = leaf.depends_on_order() ? program_.find(leaf.field) : nullptr;
    if (!field) continue;
    const Fate fate = of_entity(*field);
    if (fate.kind == Fate::Interpreted) return {fate.kind, fate.at, field};
    if (fate.kind == Fate::Converted) whole = fate;
  }
  return whole;
}

Nodes Incoming::uses_like(const Fate& fate) const {
  Nodes uses{fate.at};
  const Entity* holder = fate.field || !fate.at ? fate.field : holder_of(*fate.at);
  for (const Node* use : holder ? holder->uses : Nodes()) {
    if (of_value(*use).kind == Fate::Interpreted) uses.push_back(use);
  }
  return uses;
}

Fate Incoming::of_object(const Node& pointer, CXType type) const {
  if (has_fixed_order(element_of(type))) return {Fate::Converted};
  const Entity* holder = holder_of(pointer);
  if (holder && holder->is_local() && is_plain_variable(*holder) && is_address_of_one(without_casts(pointer)))
    return of_entity_after(*holder, pointer);
  return of_fields(type, holder ? of_storage(*holder, 0) : Fate{Fate::Interpreted});
}

}  // namespace ldwhy::port
