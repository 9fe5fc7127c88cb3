// The address of a number is handed to code that takes it for bytes, or for a number of another width.

#include "port/checks/inspection.hpp"
#include "port/checks/untyped_interfaces.hpp"
#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"

namespace ldwhy::port {
namespace {

// `&number`, or a pointer to one, where `argument` is a `void*` or points to bytes.
const Node* lent_number(const Node& argument) {
  if (!is_pointer(argument.type())) return nullptr;
  const Node& pointer = without_casts(argument);
  const bool is_one = is_address_of_one(pointer) || (pointer.is_name() && is_pointer(pointer.type()));
  return is_one && number_width(pointee_of(pointer.type())) > 1 ? &pointer : nullptr;
}

// As against the name of a constant, which may be that of a type.
bool is_bare_number(const Node& value) {
  return without_casts(value).kind() == CXCursor_IntegerLiteral && !without_casts(value).place_in_macro();
}

// The number of bytes that the call says are at its argument `at`.
std::optional<long long> length_given(const Node& call, size_t at) {
  const Nodes& arguments = call.arguments;
  const auto copy = as_copy(call);
  const size_t position = copy && copy->size ? 2 : at + 1;
  if (position >= arguments.size() || !is_integer(without_casts(*arguments[position]).type()) ||
      has_part(call.callee(), "memset memchr printf scanf"))
    return std::nullopt;
  const auto length = arguments[position]->integer_value();
  const bool is_last = position + 1 == arguments.size();
  const std::string name = parameter_name(call, position);
  const bool is_transfer = as_transfer(call).has_value();
  const bool says_bytes = copy || is_transfer ||
                          without_casts(*arguments[position]).kind() == CXCursor_UnaryExpr ||
                          (name.empty() && is_bare_number(*arguments[position])) ||
                          has_part(name, "len bytes size sz") || has_word(name, "n l");
  if (!length || !says_bytes) return std::nullopt;
  // `fread(&word, 1, 4, file)`, but not `recv(socket, &byte, 1, flags)`.
  const bool has_count = !copy && !is_last && is_integer(arguments[position + 1]->type()) &&
                         !has_part(parameter_name(call, position + 1), "flag off") &&
                         !has_part(call.callee(), "recv send");
  if (!has_count && has_part(name, "elem item memb")) return std::nullopt;
  if (!has_count) return length;
  const auto count = arguments[position + 1]->integer_value();
  return count && *count > 0 ? std::optional(*length * *count) : std::nullopt;
}

// `long size = htonl(…)` has its four bytes at the far end.
bool is_converted_in_part(const Inspection& inspection, const Node& pointer) {
  const Entity* holder = holder_of(pointer);
  if (!holder || !is_address_of_one(pointer)) return false;
  const auto is_narrower = [&](const Conversion* conversion) {
    return conversion && conversion->width > 0 && conversion->width < number_width(holder->type());
  };
  const Conversions& conversions = inspection.conversions;
  return std::ranges::any_of(holder->uses,
                             [&](const Node* use) { return is_narrower(conversions.that_takes(*use)); }) ||
         std::ranges::any_of(holder->sources,
                             [&](const Node* value) { return is_narrower(conversions.that_gives(*value)); });
}

bool is_reordered(const Inspection& inspection, const Node& pointer) {
  if (is_converted_in_part(inspection, pointer)) return false;
  const CXType type = pointee_of(pointer.type());
  const bool is_filled = !points_to_constant(with_casts(pointer).type());
  const Entity* holder = holder_of(pointer);
  const bool is_set =
      holder && (!holder->is_local() || std::ranges::any_of(holder->sources, [](const Node* value) {
        return !is_symmetric(*value);
      }));
  const Node& argument = with_casts(pointer);
  if (const auto copy = as_copy(*argument.parent); copy && copy->to == &argument)
    return inspection.incoming.of_object(pointer, type).kind == Fate::Converted;
  if (is_filled && !is_set && inspection.incoming.of_object(pointer, type).kind == Fate::Converted)
    return true;
  return (is_set || !is_filled) && !inspection.outgoing.native_object(pointer, type);
}

void report(Inspection& inspection, const Node& pointer, Fact message, Remedy remedy,
            std::vector<Proviso> provisos = {}) {
  if (is_reordered(inspection, pointer)) return;
  if (const std::string key = key_of_parameter_for(with_casts(pointer)); !key.empty())
    provisos.push_back({{key}, Trait::Reordered, Proviso::Here, false});
  inspection.warn_of_order(pointer, {.cause = Cause::ByteOrder,
                                     .message = std::move(message),
                                     .remedies = {std::move(remedy)},
                                     .evidence = {fact::first_bytes_differ(inspection.machine.name)},
                                     .provisos = std::move(provisos)});
}

// The width that a well-known function takes its argument `at` for, by the request that it is given. 0 if
// unknown.
long long width_wanted(const Inspection& inspection, const Node& call, size_t at) {
  for (const UntypedCall& known : kUntypedCalls) {
    if (at != known.pointer_at || !is_one_of(call.callee(), known.functions)) continue;
    if (is_one_of(inspection.first_word_of(*call.arguments[1]), known.requests) &&
        !is_one_of(inspection.first_word_of(*call.arguments[2]), kWideSocketOptions))
      return known.width;
  }
  return 0;
}

// Whether nothing in the call can be the size of the number, or the name of its type.
bool lacks_size(const Node& call) {
  return std::ranges::none_of(call.arguments,
                              [](const Node* other) { return number_width(other->type()) > 0; });
}

// A variable or field that has just been given a `sizeof`, or is never given anything else.
bool is_whole_size(const Node& length) {
  const Entity* holder = holder_of(length);
  if (!holder || holder->sources.empty()) return false;
  const auto measures = [](const Node* source) {
    return without_casts(*source).kind() == CXCursor_UnaryExpr;
  };
  const Node* last = nullptr;
  for (const Node* source : holder->sources) {
    if (source->function == length.function && source->position < length.position) last = source;
  }
  return last && holder->is_field() ? measures(last) : std::ranges::all_of(holder->sources, measures);
}

// `memcpy(&value, bytes, size)`, for a number that is kept in as few bytes as it needs.
bool takes_varying_part(const Inspection& inspection, const Node& call, const Node& argument,
                        const Node& pointer) {
  const auto copy = as_copy(call);
  const auto transfer = as_transfer(call);
  const size_t position = copy ? 2 : *argument.argument_index() + 1;
  if (position + 1 != call.arguments.size()) return false;
  const bool is_constant = points_to_constant(argument.type());
  if (!copy && !transfer &&
      (!is_constant || call.entity == nullptr || call.entity->is_system() ||
       !has_part(parameter_name(call, position), "len bytes size")))
    return false;
  const Node& length = without_casts(*call.arguments[position]);
  const Entity* holder = holder_of(pointer);
  const Entity* function = call.function->entity;
  if (length.integer_value() || !is_integer(length.type()) || !holder || holder->is_field() ||
      is_whole_size(length))
    return false;
  // Any bytes will do for these.
  if (function && has_part(function->name, "hash fill rand")) return false;
  const bool is_filled = copy ? copy->to == &argument : transfer && transfer->direction == Direction::In;
  return !is_filled ||
         inspection.incoming.of_object(pointer, pointee_of(pointer.type())).kind == Fate::Interpreted;
}

// The `void*` parameters of the functions that `node` names, itself or through a table.
void add_callback_data(const Node& node, bool follows_tables, Nodes& parameters) {
  any_within(node, [&](const Node& part) {
    const Entity* named = part.kind() == CXCursor_DeclRefExpr ? part.entity : nullptr;
    if (!named || !named->definition) return false;
    if (!named->is_function() && follows_tables && is_array(named->type()))
      add_callback_data(*named->definition, false, parameters);
    const auto is_untyped = [](const Node* child) {
      return child->kind() == CXCursor_ParmDecl && is_void(pointee_of(child->type()));
    };
    const Nodes& children = named->definition->children;
    if (named->is_function() && std::ranges::count_if(children, is_untyped) == 1)
      parameters.push_back(*std::ranges::find_if(children, is_untyped));
    return false;
  });
}

void warn_if_taken_otherwise(Inspection& inspection, const Node& parameter, const Node& pointer) {
  const CXType type = pointee_of(pointer.type());
  const long long taken = width_taken_from(*parameter.entity);
  if (taken == 0 || taken == number_width(type)) return;
  inspection.warn_of_order(
      *parameter.entity->uses[0],
      {.cause = Cause::ByteOrder,
       .message = fact::is_taken_as(sized(type), parameter.function->entity->name, taken),
       .remedies = {remedy::cast_to_given_type(name_of(type))},
       .evidence = {fact::first_bytes_differ(inspection.machine.name)},
       .related = {&pointer}});
}

// `visit(list, add_up, &total)`, where `add_up` casts its `void*` to another width.
void check_callbacks(Inspection& inspection, const Node& call, const Node& pointer) {
  if (std::ranges::count_if(call.arguments,
                            [](const Node* argument) { return is_void(pointee_of(argument->type())); }) != 1)
    return;
  Nodes parameters;
  for (const Node* argument : call.arguments) {
    if (!without_casts(*argument).is_call()) add_callback_data(*argument, true, parameters);
  }
  for (const Node* parameter : parameters) warn_if_taken_otherwise(inspection, *parameter, pointer);
}

// `qsort(longs, count, sizeof(long), compare_ints)`
void check_comparator(Inspection& inspection, const Node& call) {
  const Node& array = without_casts(*call.arguments[call.callee() == "bsearch" ? 1 : 0]);
  const CXType type = pointee_of(array.type());
  const Entity* function = holder_of(*call.arguments.back());
  if (number_width(type) <= 1 || call.arguments.end()[-2]->integer_value() != number_width(type) ||
      !function || !function->definition)
    return;
  const auto is_parameter = [](const Node* child) { return child->kind() == CXCursor_ParmDecl; };
  const Nodes& children = function->definition->children;
  const auto last = std::find_if(children.rbegin(), children.rend(), is_parameter);
  if (last != children.rend()) warn_if_taken_otherwise(inspection, **last, array);
}

void check_argument(Inspection& inspection, const Node& call, size_t at) {
  const Node& argument = *call.arguments[at];
  const Node* pointer = lent_number(argument);
  if (!pointer) return;
  const CXType type = pointee_of(pointer->type());
  const long long width = number_width(type);
  if (const long long swapped =
          names_swap(call.callee()) && call.arguments.size() == 1 ? width_in_name(call.callee()) : 0) {
    if (swapped != width && is_address_of_one(*pointer)) {
      inspection.warn(*pointer, {.cause = Cause::ByteOrder,
                                 .message = fact::converts_other_width(call.callee(), swapped, sized(type)),
                                 .remedies = {remedy::convert_at_width(8 * width)},
                                 .evidence = {fact::swap_misplaces_bytes(inspection.machine.name)}});
    }
    return;
  }
  if (const long long wanted = width_wanted(inspection, call, at)) {
    if (width != wanted)
      report(inspection, *pointer, fact::is_taken_as(sized(type), call.callee(), wanted),
             remedy::pass_own_variable(wanted));
    return;
  }
  if (!takes_bytes(argument)) return;
  const auto length = length_given(call, at);
  if (length && *length > 0 && *length < width) {
    // A copy between two numbers has a check of its own.
    const auto copy = as_copy(call);
    if (copy && is_address_of_one(without_casts(*copy->to)) && is_address_of_one(without_casts(*copy->from)))
      return;
    // A field that is never seen to be given a number may well have been given bytes.
    const Entity* holder = holder_of(*pointer);
    if (copy && copy->from == &argument && holder && holder->is_field() && holder->sources.empty()) return;
    return report(
        inspection, *pointer, fact::is_passed_with_length(sized(type), call.callee(), *length),
        *length <= 2 || *length == 4 ? remedy::pass_own_variable(*length) : remedy::take_bytes_with_shifts());
  }
  if (!is_address_of_one(*pointer)) return;
  if (is_void(pointee_of(argument.type()))) check_callbacks(inspection, call, *pointer);
  if (is_integer(type) && takes_varying_part(inspection, call, argument, *pointer))
    return report(inspection, *pointer, fact::is_passed_with_length(sized(type), call.callee(), 0),
                  remedy::take_bytes_with_shifts());
  // `read_u8(file, (uint8_t*)&kind)`
  if (is_byte(pointee_of(argument.type())) && call.entity && !call.entity->definition &&
      at + 1 == call.arguments.size() && has_word(call.callee(), "8 byte") &&
      !has_word(call.callee(), "utf 16 32 64 swap reverse"))
    return report(inspection, *pointer, fact::is_taken_as(sized(type), call.callee(), 1),
                  remedy::pass_own_variable(1));
  const bool is_text =
      is_plain_char(pointee_of(argument.type())) && is_integer(type) && call.entity &&
      (call.entity->is_system() ? lacks_size(call) || call.callee().starts_with("str")
                                : lacks_size(call) && !call.entity->definition &&
                                      call.arguments.size() == 1 && points_to_constant(argument.type()));
  if (is_text)
    return report(inspection, *pointer, fact::is_used_as_text(sized(type)), remedy::use_char_array());
  const std::string key = key_of_parameter_for(argument);
  for (const long long taken : {2, 4, 8}) {
    if (key.empty() || taken == width) continue;
    report(inspection, *pointer, fact::is_taken_as(sized(type), call.callee(), taken),
           remedy::pass_own_variable(taken), {{{key}, taken_as(taken)}});
  }
}

// `text = (char*)&character`, where `text` points to strings at other times.
void check_text_pointer(Inspection& inspection, const Node& value) {
  const Node* pointer = is_plain_char(pointee_of(value.type())) ? lent_number(value) : nullptr;
  if (!pointer || !is_address_of_one(*pointer) || !value.receiver->is_local()) return;
  const auto is_literal = [](const Node* source) { return !literal_of(*source).empty(); };
  if (std::ranges::any_of(value.receiver->sources, is_literal))
    report(inspection, *pointer, fact::is_used_as_text(sized(pointee_of(pointer->type()))),
           remedy::use_char_array());
}

// `key.data = &number; key.size = 4;`
void check_pair(Inspection& inspection, const Node& value) {
  const Node* pointer =
      takes_bytes(value) && value.parent->is(CXBinaryOperator_Assign) ? lent_number(value) : nullptr;
  const Node* block = pointer && is_address_of_one(*pointer) ? value.parent->parent : nullptr;
  if (!block || block->kind() != CXCursor_CompoundStmt) return;
  const Nodes& statements = block->children;
  const auto at = static_cast<size_t>(std::ranges::find(statements, value.parent) - statements.begin());
  const CXType type = pointee_of(pointer->type());
  for (const size_t beside : {at + 1, at - 1}) {
    if (beside >= statements.size() || !statements[beside]->is(CXBinaryOperator_Assign)) continue;
    const Entity* size = holder_of(*statements[beside]->children[0]);
    const long long length = statements[beside]->children[1]->integer_value().value_or(0);
    if (!size || !has_part(size->name, "len size")) continue;
    // Beside a `void*`, a 1 may count elements.
    if (length >= (is_void(pointee_of(value.type())) ? 2 : 1) && length < number_width(type))
      report(inspection, *pointer, fact::is_passed_with_length(sized(type), "", length),
             remedy::pass_own_variable(length));
    return;
  }
}

// `(int*)&wide`, put into a `void*` whose readers will believe the cast.
void check_disguise(Inspection& inspection, const Node& value) {
  const Node& cast = without_implicit(value);
  const Node* pointer =
      cast.is_explicit_cast() && is_void(pointee_of(value.type())) ? lent_number(cast) : nullptr;
  const CXType seen = pointee_of(cast.type());
  if (!pointer || !is_address_of_one(*pointer) || number_width(seen) <= 1) return;
  const CXType real = pointee_of(pointer->type());
  if (number_width(seen) != number_width(real))
    report(inspection, *pointer, fact::is_accessed_as(sized(real), false, sized(seen)),
           remedy::shift_or_assign());
}

// A row of a table of options or of a Python type's members, which names a type beside an address or an
// offset.
void check_table_row(Inspection& inspection, const Node& row) {
  long long wanted = 0;
  std::string_view kind;
  const Node* place = nullptr;
  CXType type{};
  for (const Node* item : row.children) {
    const std::string_view word = inspection.first_word_of(*item);
    for (const TypeCode& known : kTypeCodes) {
      if (is_one_of(word, known.names)) std::tie(wanted, kind) = std::pair(known.width, word);
    }
    const Node& bare = without_casts(*item);
    if (const Node* pointer = lent_number(*item);
        pointer || (is_address_of_one(bare) && number_width(pointee_of(bare.type())) == 1))
      std::tie(place, type) = std::pair(item, pointee_of(bare.type()));
    if (word == "offsetof" && !bare.children.empty() && bare.children.back()->entity)
      std::tie(place, type) = std::pair(item, bare.children.back()->entity->type());
  }
  if (wanted == 0 || !place || number_width(type) == 0 || number_width(type) == wanted) return;
  inspection.warn_of_order(*place, {.cause = Cause::ByteOrder,
                                    .message = fact::is_taken_as(sized(type), kind, wanted),
                                    .remedies = {remedy::match_format()},
                                    .evidence = {fact::first_bytes_differ(inspection.machine.name)}});
}

}  // namespace

void check_lent_numbers(Inspection& inspection) {
  for (const Node& node : inspection.program.nodes()) {
    for (size_t at = 0; at < node.arguments.size(); ++at) check_argument(inspection, node, at);
    if (is_one_of(node.callee(), "qsort bsearch") && node.arguments.size() >= 4)
      check_comparator(inspection, node);
    if (node.kind() == CXCursor_InitListExpr && is_record(node.type())) check_table_row(inspection, node);
    if (!node.receiver || node.argument_index()) continue;
    check_text_pointer(inspection, node);
    check_pair(inspection, node);
    check_disguise(inspection, node);
  }
}

}  // namespace ldwhy::port
