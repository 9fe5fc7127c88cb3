#include "port/checks/compiler_warnings.hpp"

#include "port/checks/inspection.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {

void check_fatal_warnings(Inspection& inspection) {
  for (const Diagnostic& diagnostic : inspection.program.unit().diagnostics()) {
    const Place& place = diagnostic.place;
    const std::string_view option = diagnostic.option;
    if (diagnostic.is_error || place.is_system || !option.starts_with("-W") ||
        !has(kSharedWarnings, option.substr(2), &SharedWarning::name))
      continue;
    // GCC lets an inline function go unused.
    const Tokens declaration = inspection.program.unit().text(place.file).statement_at(place.offset);
    const auto says_inline = [](const Token& token) { return contains(lowercase(token.text), "inline"); };
    if (option == "-Wunused-function" && std::ranges::any_of(declaration, says_inline)) continue;
    Finding finding{
        .cause = Cause::TargetCompileError,
        .confidence = Confidence::Likely,
        .message = fact::fails_only_on(inspection.machine.name, diagnostic.message),
        .object = place.location().file,
        .evidence = {fact::warning_is_fatal(option)},
        .remedies = {option.starts_with("-Wunused") ? remedy::guard_like_its_uses()
                                                    : remedy::use_what_target_has(inspection.machine.name),
                     remedy::let_warning_pass(option.substr(2))},
        .locations = {place.location()},
        .root = place_of(place.location())};
    inspection.suspicions.push_back(
        {{std::move(finding)}, OnHost::Absent, format("{}+{}{}", place.path(), place.offset, option)});
  }
}

void check_compiler_warnings(Inspection& inspection) {
  const Unit& unit = inspection.program.unit();
  for (const Diagnostic& diagnostic : unit.diagnostics()) {
    const auto* known = std::ranges::find(kWidthWarnings, diagnostic.option, &WidthWarning::option);
    const Place& place = diagnostic.place;
    if (known == kWidthWarnings.end() || place.is_system || is_silenced(unit, place, Cause::TypeWidth))
      continue;
    // clang warns even in a branch that `sizeof(long) == 8` rules out.
    const auto is_dead_here = [&](const Node& node) {
      return node.children.empty() && node.place().line == place.line && node.place().file == place.file &&
             is_dead(node) && node.place().offset >= place.offset && is_in_branch(node);
    };
    if (std::ranges::any_of(inspection.program.nodes(), is_dead_here)) continue;
    Finding finding{.severity = Severity::Warning,
                    .cause = Cause::TypeWidth,
                    .message = fact::compiler_warns(inspection.machine.name, diagnostic.message),
                    .object = place.location().file,
                    .evidence = {fact::warns_only_at_32_bits(known->option)},
                    .remedies = {(*known->remedy)()},
                    .locations = {place.location()},
                    .root = place_of(place.location())};
    for (const Place& frame : diagnostic.instantiations) {
      if (!frame.is_system) add_once(finding.locations, frame.location());
    }
    inspection.suspicions.push_back(
        {{std::move(finding)}, OnHost::Absent, format("{}+{}{}", place.path(), place.offset, known->option)});
  }
}

}  // namespace ldwhy::port
