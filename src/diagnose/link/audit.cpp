#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/links.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// Another library counts as a user only if it does not bring this one along itself.
bool is_used(const LinkTrace& trace, const Unit& library) {
  for (const LinkSymbol& symbol : library.input->file->dynamic_symbols()) {
    const SymbolState& state = *trace.find(symbol.name);
    if (state.definer != &library) continue;
    if (state.used_by_object) return true;
    const auto relies_on_output = [&](const Unit& user) {
      if (user.object || user.input->file->image.dynamic->needs(library.input->needed_name())) return false;
      const std::vector<LinkSymbol>& theirs = user.input->file->dynamic_symbols();
      return std::ranges::any_of(
          theirs, [&](const LinkSymbol& one) { return !one.is_defined() && one.name == symbol.name; });
    };
    if (state.used_by_library && std::ranges::any_of(trace.units, relies_on_output)) return true;
  }
  return false;
}

Finding& warn(const LinkInquiry& inquiry, Findings& found, Cause cause, Fact message, Fact evidence,
              std::string_view root) {
  Finding& finding = found.emplace_back(inquiry.finding(cause, std::move(message), root, Severity::Warning));
  finding.add(std::move(evidence));
  return finding;
}

void audit_run_paths(const LinkInquiry& inquiry, Findings& found) {
  for (const Argument& list : inquiry.trace.line().run_paths) {
    for (const std::string_view entry : tokens(list.text, ":")) {
      if (!list.origin || starts_at_origin(entry)) continue;
      const std::string from = inquiry.files.real_folder_of(inquiry.output_path());
      const std::string folder = inquiry.files.canonical(inquiry.trace.command.locate(entry));
      warn(inquiry, found, Cause::BakedPath,
           fact::has_fixed_entry("run path", inquiry.output_path(), entry, is_absolute(entry)),
           fact::entry_is_fragile(is_absolute(entry)), entry)
          .add(remedy::change_entry(is_system_folder(folder)
                                        ? ""
                                        : join_path("$ORIGIN", relative_path(from, without_dots(folder)))));
    }
  }
}

}  // namespace

void audit_unused_libraries(const LinkInquiry& inquiry, Findings& found) {
  const LinkTrace& trace = inquiry.trace;
  // What code that is yet to be generated will call is unknown.
  const bool has_lto = std::ranges::any_of(
      trace.units, [](const Unit& unit) { return unit.object && !unit.object->sections; });
  for (const Unit& library : trace.units) {
    const Input& input = *library.input;
    if (!library.is_needed || !input.named.origin || input.is_indirect || link_name(input.path) == "c" ||
        (has_lto && is_toolchain_runtime(input.path)) || is_used(trace, library)) {
      continue;
    }
    Finding& finding = warn(inquiry, found, Cause::Overlinked,
                            fact::needs_unused(inquiry.output_path(), input.needed_name()),
                            fact::is_fragile_without(), input.path);
    finding.add(remedy::leave_off_link(inquiry.spelling(input), inquiry.output_path(), true));
    const bool word_serves_others = std::ranges::any_of(trace.units, [&](const Unit& other) {
      return &other != &library && other.input->named.origin == input.named.origin &&
             (other.object || other.is_needed);
    });
    const auto words = words_of(inquiry, inquiry.named_input(input).named);
    if (words && !word_serves_others) finding.changes = {*words};
  }
}

void audit_baked_paths(const LinkInquiry& inquiry, Findings& found) {
  for (const Unit& library : inquiry.trace.units) {
    const Input& input = *library.input;
    if (!library.is_needed || !has_slash(input.needed_name()) || input.needed_name().starts_with('$'))
      continue;
    const bool has_soname = !input.file->soname().empty();
    Finding& finding = warn(inquiry, found, Cause::BakedPath,
                            fact::needs_by_path(inquiry.output_path(), input.needed_name()),
                            fact::path_is_not_searched(has_soname), input.path);
    finding.add(remedy::give_soname(base_name(input.path), "", "", false));
    if (!has_soname) offer_instead(inquiry, finding, input.named, input.path);
  }
  // A build system puts the tree's own folders there, and takes them out when it installs.
  if (inquiry.settings.build_tree.empty()) audit_run_paths(inquiry, found);
}

}  // namespace ldwhy::linking
