#include "port/compile_errors.hpp"

#include <set>

#include "port/facts.hpp"
#include "port/macro_difference.hpp"
#include "port/syntax/names.hpp"
#include "port/x86_only.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr size_t kMostMacrosNamed = 3;

// Messages name types, which may be spelled differently for the two machines; places do not change.
std::string identity_of(const Diagnostic& error) {
  std::string identity = place_of(error.place.location());
  for (const Place& frame : error.instantiations) {
    if (!frame.is_system) identity += " " + place_of(frame.location());
  }
  return identity;
}

// Whether `name` is one of the template arguments, or all, of a type that `message` quotes.
bool names_type(std::string_view message, std::string_view name) {
  for (size_t at = message.find(name); at != std::string_view::npos; at = message.find(name, at + 1)) {
    const size_t end = at + name.size();
    if (at > 0 && end < message.size() && has(std::string_view("< "), message[at - 1]) &&
        has(std::string_view(">,"), message[end]))
      return true;
  }
  return false;
}

// The type that the template was instantiated with; an enum before any other.
std::optional<CXType> culprit_type(const Diagnostic& error, const Program& program) {
  std::optional<CXType> found;
  if (!contains(error.message, "<")) return found;
  for (const CXCursor& declaration : program.types()) {
    const bool is_enum = declaration.kind == CXCursor_EnumDecl;
    if (!is_enum && (found || clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)) != 0))
      continue;
    const CXType type = clang_getCursorType(declaration);
    if (!names_type(error.message, text_of(clang_getTypeSpelling(type)))) continue;
    found = type;
    if (is_enum) break;
  }
  return found;
}

// The compiler instantiates a template once, and so complains of the first call only.
std::vector<Location> other_calls(const Place& first, const Program& program,
                                  const std::optional<CXType>& type) {
  std::vector<Location> locations;
  if (!type) return locations;
  const std::string name = text_of(clang_getTypeSpelling(*type));
  for (const Node& node : program.nodes()) {
    if (!node.is_call() || !node.entity ||
        clang_Cursor_isNull(clang_getSpecializedCursorTemplate(node.entity->cursor)) != 0)
      continue;
    const Place place = node.place();
    if (place.file != first.file || place.line != first.line || node.entity->name.starts_with("operator"))
      continue;
    if (!contains(text_of(clang_getTypeSpelling(plain(node.entity->type()))), name)) continue;
    for (const Node* call : node.entity->uses) add_once(locations, call->place().location());
  }
  return locations;
}

// The header declares them even as it refuses the target, so their calls raise no error.
void add_intrinsic_calls(Finding& finding, const Program& program) {
  for (const Node& node : program.nodes()) {
    if (node.callee().starts_with('_') &&
        is_only_for_x86(Place::of(clang_getCursorLocation(node.entity->cursor)).path())) {
      add_once(finding.locations, node.place().location());
    }
  }
}

Fact fact_of(const MacroDifference& macro, const Machine& machine) {
  if (macro.origin == macro.name)
    return fact::macro_differs(macro.name, macro.here, macro.there, machine.name);
  return fact::macro_depends_on(macro.name, macro.origin, macro.here, macro.there, machine.name);
}

// The narrowest cause that the error shows.
Cause cause_of(const Diagnostic& error, const std::vector<MacroDifference>& macros, const Machine& machine) {
  const std::string& message = error.message;
  const auto is_x86 = [](const MacroDifference& macro) {
    return names_x86_macro(macro.origin) && macro.there == "undefined";
  };
  if (!machine.is_x86 && !macros.empty() && std::ranges::all_of(macros, is_x86)) return Cause::X86Only;
  if (error.option == "-Wc++11-narrowing" && message.ends_with("'char'")) return Cause::CharSignedness;
  const bool is_of_size = has_part(message, "sizeof( alignof( offsetof(") || contains(message, "__int128") ||
                          contains(message, "__uint128") || contains(message, "width of bit-field") ||
                          error.option == "-Wc++11-narrowing";
  return is_of_size ? Cause::TypeWidth : Cause::TargetCompileError;
}

Remedy remedy_for(const Finding& finding, const std::optional<CXType>& type,
                  const std::vector<MacroDifference>& macros, const Machine& machine) {
  const bool is_of_order = std::ranges::any_of(
      macros, [](const MacroDifference& macro) { return names_byte_order(macro.origin); });
  if (type && plain(*type).kind == CXType_Enum)
    return remedy::write_underlying_integer(
        name_of(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(*type))));
  if (type && is_of_order) return remedy::serialize_fields(name_of(*type));
  if (finding.cause == Cause::CharSignedness) return remedy::use_signed_char();
  if (finding.cause == Cause::TypeWidth) return remedy::use_fixed_widths();
  if (is_of_order) return remedy::write_big_endian_branch();
  if (!macros.empty()) return remedy::write_branch(machine.name, macros[0].origin, macros[0].there);
  return remedy::use_what_target_has(machine.name);
}

// Where a header refuses the target, and is included only under a switch such as -DUSE_LIBXSMM, that is the
// cure.
void offer_switch(Finding& finding, const Place& refusal, const Unit& unit, const Machine& machine) {
  std::vector<Place> lines{refusal};
  const auto inclusion = std::ranges::find(unit.inclusions(), refusal.file, &Inclusion::file);
  if (inclusion != unit.inclusions().end()) append(lines, inclusion->through);
  for (const Place& line : lines) {
    for (const Conditional& conditional : unit.text(line.file).conditionals()) {
      if (!conditional.holds(line.offset)) continue;
      for (const std::string_view name : conditional.names) {
        const std::optional<Macro> macro = unit.macro(name);
        if (!macro || macro->place.file || !has_word(name, "use with enable have has")) continue;
        finding.evidence.push_back(fact::is_switched_on_by(fact_of_place(line.location()), name));
        finding.remedies.insert(finding.remedies.begin(), remedy::build_without(name, machine.name));
        add_once(finding.locations, line.location());
        return;
      }
    }
  }
}

Finding describe(const Diagnostic& error, const Program& target, const Unit& host, const Machine& machine) {
  std::vector<Place> places{error.place};
  append(places, error.instantiations);
  std::vector<MacroDifference> macros = macros_that_differ(places, target.unit(), host);
  const std::vector<std::string_view> quoted = split(error.message, "'");
  if (macros.empty() && quoted.size() > 2 && has_part(quoted[0], "undeclared unknown member")) {
    macros = macros_that_hide(quoted[1], target.unit(), host);
  }
  const std::optional<CXType> type = culprit_type(error, target);
  Finding finding{
      .cause = cause_of(error, macros, machine),
      .message = type ? fact::template_refuses(name_of(*type), machine.name)
                      : fact::fails_only_on(machine.name, error.message),
      .root = format("{} {}", place_of(error.place.location()), type ? name_of(*type) : error.message)};
  // The user's own line first: the outermost of the chain.
  std::ranges::reverse(places);
  for (const Place& place : places) {
    if (!place.is_system) add_once(finding.locations, place.location());
  }
  const auto own = std::ranges::find(places, false, &Place::is_system);
  if (own != places.end() && !error.instantiations.empty()) {
    // The calls are the lines to change, so they come before the rest of the chain.
    std::vector<Location> calls{own->location()};
    for (const Location& call : other_calls(*own, target, type)) add_once(calls, call);
    for (const Location& location : finding.locations) add_once(calls, location);
    finding.locations = std::move(calls);
  }
  if (finding.locations.empty()) {
    const auto inclusion = std::ranges::find(target.unit().inclusions(), error.place.file, &Inclusion::file);
    for (const Place& line :
         inclusion == target.unit().inclusions().end() ? std::vector<Place>() : inclusion->through) {
      if (!line.is_system) add_once(finding.locations, line.location());
    }
  }
  add_once(finding.locations, error.place.location());
  finding.object = finding.locations[0].file;
  if (type)
    finding.evidence.push_back(fact::compiler_says(fact_of_place(error.place.location()), error.message));
  for (size_t i = 0; i < std::min(macros.size(), kMostMacrosNamed); ++i)
    finding.evidence.push_back(fact_of(macros[i], machine));
  finding.remedies = {remedy_for(finding, type, macros, machine)};
  return finding;
}

}  // namespace

bool stops_build(const Diagnostic& diagnostic, const Unit& unit) {
  if (diagnostic.option == "-Wimplicit-function-declaration") return true;
  if (diagnostic.option == "-Wunknown-pragmas")
    return !diagnostic.place.is_system && is_about_x86(diagnostic, unit);
  if (diagnostic.option == "-Wc++11-narrowing")
    return diagnostic.message.starts_with("constant expression") ||
           diagnostic.message.starts_with("case value");
  return diagnostic.is_error && diagnostic.option.empty();
}

Findings target_only_errors(const Program& target, const Unit& host, const Machine& machine) {
  std::set<std::string> known;
  for (const Diagnostic& diagnostic : host.diagnostics()) {
    if (stops_build(diagnostic, host)) known.insert(identity_of(diagnostic));
  }
  std::vector<const Diagnostic*> of_x86;
  std::vector<const Diagnostic*> others;
  for (const Diagnostic& diagnostic : target.unit().diagnostics()) {
    if (!stops_build(diagnostic, target.unit()) || known.contains(identity_of(diagnostic))) continue;
    (!machine.is_x86 && is_about_x86(diagnostic, target.unit()) ? of_x86 : others).push_back(&diagnostic);
  }
  Findings findings = describe_x86_errors(of_x86, target.unit(), machine);
  // Once a header is missing, or an #error has fired, what follows is most often its consequence.
  bool is_derailed = !x86_inclusions(target.unit(), machine).empty();
  if (is_derailed) {
    add_intrinsic_calls(findings[0], target);
    offer_switch(findings[0], x86_inclusions(target.unit(), machine)[0].first, target.unit(), machine);
  }
  for (const Diagnostic* error : of_x86) known.insert(identity_of(*error));
  for (const Diagnostic* error : others) {
    const bool may_follow = error->instantiations.empty() && !error->message.starts_with("static assertion");
    if ((is_derailed && may_follow) || !known.insert(identity_of(*error)).second) continue;
    findings.push_back(describe(*error, target, host, machine));
    const Tokens line = target.unit().text(error->place.file).rest_of_line(error->place.offset);
    const bool refuses = !line.empty() && line[0].text == "error";
    if (refuses) offer_switch(findings.back(), error->place, target.unit(), machine);
    is_derailed = is_derailed || refuses || error->message.ends_with("file not found");
  }
  return findings;
}

}  // namespace ldwhy::port
