#include "port/checks/inspection.hpp"

#include "port/flow/testimony.hpp"
#include "port/syntax/names.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kLongestInstantiationChain = 8;

// `ldwhy: ignore`, or `ldwhy: ignore[byte-order, type-width]`.
bool silences(std::string_view comment, Cause cause) {
  constexpr std::string_view kMark = "ldwhy:";
  constexpr std::string_view kVerb = "ignore";
  const size_t at = comment.find(kMark);
  if (at == std::string_view::npos) return false;
  std::string_view rest = trim(comment.substr(at + kMark.size()));
  if (!rest.starts_with(kVerb)) return false;
  rest.remove_prefix(kVerb.size());
  return !rest.starts_with('[') || has(tokens(rest.substr(0, rest.find(']')), "[, "), info_of(cause).name);
}

bool is_instantiation(const Node& function) {
  return clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function.cursor)) == 0;
}

// The user's calls that made the template at `site` what it is.
Nodes instantiation_chain(const Node& site) {
  Nodes chain;
  for (const Node* function = site.function; is_instantiation(*function) && function->entity;) {
    if (function->entity->uses.empty() || chain.size() == kLongestInstantiationChain) break;
    chain.push_back(function->entity->uses[0]);
    function = chain.back()->function;
  }
  return chain;
}

// The line of one of the project's macros that holds the fault. One that only passes its arguments on, as a
// wrapper of memcpy does, holds none.
std::optional<Place> macro_at_fault(const Node& site, const Unit& unit) {
  const std::optional<Place> spelled = site.place_in_macro();
  if (!spelled || unit.text(spelled->file).is_system()) return std::nullopt;
  const Tokens definition = unit.text(spelled->file).whole_line(spelled->offset);
  const auto is_its_own = [&](const Node* argument) {
    const std::optional<Place> written = without_casts(*argument).place_in_macro();
    return written && written->file == spelled->file && has(definition, written->offset, &Token::offset);
  };
  return !site.is_call() || std::ranges::any_of(site.arguments, is_its_own) ? spelled : std::nullopt;
}

// `htonll` made of two `htonl`, which leaves the halves to be put in order.
bool joins_conversions(const Node& function) {
  return any_within(function, [](const Node& part) {
    return part.callee() == "__uint32_identity" || is_one_of(part.callee(), "htonl ntohl");
  });
}

// A file that moves raw words in many places has made one choice, which is one finding.
void merge_by_file(std::span<Suspicion> suspicions) {
  constexpr size_t kMostSeparateFaults = 4;
  const auto stands = [](const Suspicion& one) {
    return !one.claim.is_suspected && one.claim.finding.cause == Cause::ByteOrder;
  };
  std::map<std::string, std::set<std::string>> faults;
  for (const Suspicion& one : suspicions) {
    if (stands(one)) faults[one.claim.finding.object].insert(one.claim.finding.root);
  }
  for (Suspicion& one : suspicions) {
    Finding& finding = one.claim.finding;
    if (stands(one) && faults[finding.object].size() > kMostSeparateFaults) finding.root = finding.object;
  }
}

Fact layout_of(CXType type) {
  Facts fields;
  for (const Leaf& leaf : is_record(element_of(type)) ? leaves_of(type) : std::vector<Leaf>())
    fields.push_back(fact::field_at(text_of(clang_getCursorSpelling(leaf.field)), leaf.bit_offset / 8));
  return fact::layout(size_of(type), fields);
}

std::vector<const Suspicion*> at_site(const std::vector<Suspicion>& all, const Suspicion& one) {
  std::vector<const Suspicion*> found;
  for (const Suspicion& other : all) {
    if (other.site == one.site && other.needs == one.needs) found.push_back(&other);
  }
  return found;
}

}  // namespace

bool is_silenced(const Unit& unit, const Place& place, Cause cause) {
  if (!place.file || !contains(unit.content(place.file), "ldwhy:")) return false;
  const SourceText& text = unit.text(place.file);
  return std::ranges::any_of(text.comments(), [&](const Token& comment) {
    if (!silences(comment.text, cause)) return false;
    const int last_line = text.line_of(comment.offset + static_cast<unsigned>(comment.text.size()));
    return text.line_of(comment.offset) == place.line || (comment.opens_line && last_line + 1 == place.line);
  });
}

bool is_only_counted(const Node* byte) {
  const Node* element = byte ? with_casts(*byte).parent : nullptr;
  return element && element->kind() == CXCursor_ArraySubscriptExpr &&
         with_implicit(*element).parent->is_step();
}

Fact sized(CXType type) { return fact::sized_type(name_of(element_of(type)), size_of(element_of(type))); }

void blame_fields(Warning& warning, CXType type, const Entity* field) {
  if (!field && !is_record(element_of(type))) return;
  Proviso is_never_converted{.trait = Trait::Converted, .is_wanted = false};
  if (field) {
    warning.evidence.push_back(fact::field_is_unconverted(field->name));
    if (is_record(element_of(type))) warning.subject = field->place();
    is_never_converted.keys = {key_of(*field)};
  } else {
    is_never_converted.keys = keys_of_fields(type);
  }
  warning.provisos.push_back(std::move(is_never_converted));
}

Remedy conversion_remedy(CXType type, Direction direction) {
  const CXType element = element_of(type);
  const bool is_written = direction == Direction::Out;
  if (is_record(element)) return remedy::convert_each_field(is_written);
  const bool is_real = !is_integer(element) && plain(element).kind != CXType_Enum;
  return remedy::convert_value(is_written, is_real, std::clamp(number_width(element), 2LL, 8LL) * 8);
}

Inspection::Inspection(const Program& program_to_check, const Machine& target)
    : program(program_to_check),
      machine(target),
      tests(program),
      buffers(program),
      incoming(program, tests),
      conversions(program, tests, target),
      outgoing(program, tests, incoming, conversions) {}

void Inspection::warn(const Node& site, Warning warning) {
  const Place place = site.place();
  if (place.is_system || is_dead(site)) return;
  const Nodes chain = instantiation_chain(site);
  if (!chain.empty()) {
    warning.evidence.push_back(
        fact::is_instantiated_as(fact_of_place(chain.back()->place().location()),
                                 text_of(clang_getCursorDisplayName(site.function->cursor))));
  }
  std::vector<Place> lines;
  if (warning.changes_subject && warning.subject && !warning.subject->is_system)
    lines.push_back(*warning.subject);
  if (const std::optional<Place> macro = macro_at_fault(site, program.unit())) {
    lines.push_back(*macro);
    const Tokens definition = program.unit().text(macro->file).whole_line(macro->offset);
    if (!warning.subject && !definition.empty()) warning.subject = Place{macro->file, definition[0].offset};
  }
  lines.push_back(place);
  Nodes others = chain;
  append(others, warning.related);
  for (const Node* other : others) {
    if (other && !other->place().is_system) lines.push_back(other->place());
  }
  record(place, lines, std::move(warning));
}

void Inspection::warn_at(const Place& place, Warning warning) { record(place, {place}, std::move(warning)); }

void Inspection::record(const Place& site, const std::vector<Place>& lines, Warning warning) {
  // Fields may be declared side by side.
  const std::string root = warning.subject
                               ? format("{}+{}", warning.subject->location().file, warning.subject->offset)
                               : place_of(lines[0].location());
  Finding finding{.severity = warning.severity,
                  .cause = warning.cause,
                  .confidence = Confidence::Likely,
                  .message = std::move(warning.message),
                  .object = lines[0].location().file,
                  .evidence = std::move(warning.evidence),
                  .remedies = std::move(warning.remedies),
                  .root = root};
  for (const Place& line : lines) {
    if (is_silenced(program.unit(), line, warning.cause)) return;
    add_once(finding.locations, line.location());
  }
  if (warning.is_suspected) finding.evidence.push_back(fact::is_only_suspected());
  suspicions.push_back({{std::move(finding), std::move(warning.provisos), warning.is_suspected},
                        warning.needs,
                        format("{}+{}", site.path(), site.offset),
                        std::move(warning.shape)});
}

void Inspection::warn_of_order(const Node& site, Warning warning) {
  // A function from word to word that is named like `to_le32` is the cure itself.
  const Entity* function = site.function->entity;
  const auto is_number = [](const Node* child) {
    return child->kind() != CXCursor_ParmDecl || number_width(child->type()) > 0;
  };
  const bool is_converter = function && (names_conversion(function->name) || names_swap(function->name)) &&
                            !joins_conversions(*site.function) &&
                            std::ranges::all_of(site.function->children, is_number) &&
                            clang_Cursor_getNumArguments(function->cursor) > 0 &&
                            number_width(clang_getCursorResultType(function->cursor)) > 0;
  const Place place = site.place();
  const std::string path = place.path();
  const std::string_view file = base_name(path).substr(0, base_name(path).find('.'));
  const std::string_view name = function ? std::string_view(function->name) : "";
  warning.is_suspected = warning.is_suspected || names_randomness(name) || names_randomness(file);
  // All the words that a hash takes are one fault.
  if (has_part(name, "hash") || has_part(file, "hash")) warning.subject = Place{place.file};
  const bool is_probe =
      function && names_byte_order(name) && clang_Cursor_getNumArguments(function->cursor) == 0;
  if (is_probe || (function && reassembles_parameter(*function))) return;
  if (!is_converter && !tests.governs(site) && !tests.governs_callers(site)) warn(site, std::move(warning));
}

std::string_view Inspection::first_word_of(const Node& node) const {
  const unsigned begin = node.extent().first;
  const Tokens word = program.unit().text(node.place().file).between(begin, begin + 1);
  return word.empty() ? "" : word[0].text;
}

void Inspection::compare_layout(const Node& site, CXType type, Passage passage, const Nodes& related) {
  const std::vector<Leaf> leaves = leaves_of(type);
  const bool holds_long_double = std::ranges::any_of(
      leaves, [](const Leaf& leaf) { return plain(leaf.type).kind == CXType_LongDouble; });
  if (holds_long_double) {
    warn(site, {Cause::TypeWidth,
                fact::holds_raw_long_double(name_of(type), passage, machine.name),
                {remedy::store_double()},
                {fact::long_double_differs(machine.long_double, machine.name)},
                related});
  } else if (machine.is_32_bit && size_of(type) > 0) {
    const bool is_struct = is_record(element_of(type));
    warn(site, {Cause::TypeWidth,
                fact::has_other_raw_layout(name_of(type), passage, is_struct, machine.name),
                {remedy::store_fixed_width(is_struct)},
                {},
                related,
                OnHost::OtherShape,
                layout_of(element_of(type))});
  }
}

Inspected inspect(const Program& program, const Machine& machine) {
  Inspection inspection(program, machine);
  check_transfers(inspection);
  check_buffer_words(inspection);
  merge_by_file(inspection.suspicions);
  check_fatal_warnings(inspection);
  if (machine.is_big_endian) {
    inspection.testimony = testimony_of_buffers(program, inspection.buffers, inspection.tests);
    check_conversion_widths(inspection);
    check_fixed_swaps(inspection);
    check_conversions(inspection);
    check_lent_numbers(inspection);
    const Slots slots(program, inspection.tests, inspection.incoming, inspection.outgoing,
                      inspection.conversions);
    check_stored_fields(inspection, slots);
    check_unset_fields(inspection, slots);
    check_order_macros(inspection);
    check_byte_picks(inspection);
  }
  if (machine.is_big_endian || machine.is_32_bit) {
    check_punning(inspection);
    check_unions(inspection);
    check_formats(inspection);
  }
  if (!machine.is_x86) {
    check_char_sign(inspection);
    check_assembly(inspection);
  }
  if (machine.is_32_bit) {
    check_long_width(inspection);
    check_widenings(inspection);
    check_input_sizes(inspection);
    check_compiler_warnings(inspection);
  }
  return {std::move(inspection.suspicions), std::move(inspection.testimony)};
}

std::vector<Claim> confirmed(const std::vector<Suspicion>& on_target, const std::vector<Suspicion>& on_host) {
  std::vector<Claim> claims;
  for (const Suspicion& suspicion : on_target) {
    const std::vector<const Suspicion*> theirs = at_site(on_host, suspicion);
    if (suspicion.needs == OnHost::Absent && !theirs.empty()) continue;
    if (suspicion.needs == OnHost::Present && theirs.empty()) continue;
    Claim claim = suspicion.claim;
    Finding& finding = claim.finding;
    if (suspicion.needs == OnHost::OtherShape) {
      // A template has several at one site, which pair up unless some of its types are one type on one
      // machine.
      const std::vector<const Suspicion*> ours = at_site(on_target, suspicion);
      const auto position = static_cast<size_t>(std::ranges::find(ours, &suspicion) - ours.begin());
      const auto is_alike = [&](const Suspicion* other) { return other->shape == suspicion.shape; };
      const bool pairs_up = ours.size() == theirs.size();
      if (theirs.empty() || (pairs_up ? is_alike(theirs[position]) : std::ranges::any_of(theirs, is_alike)))
        continue;
      finding.evidence.insert(finding.evidence.begin(),
                              fact::layouts_differ(theirs[pairs_up ? position : 0]->shape, suspicion.shape));
    }
    claims.push_back(std::move(claim));
  }
  return claims;
}

}  // namespace ldwhy::port
