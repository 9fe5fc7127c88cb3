#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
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

Diagnosis warning(const LinkInquiry& inquiry, Cause cause, std::string message, std::string evidence,
                  std::string_view root) {
  Finding finding = inquiry.finding(cause, std::move(message), root);
  finding.severity = Severity::Warning;
  finding.evidence.push_back(std::move(evidence));
  return {std::move(finding)};
}

void audit_run_paths(const LinkInquiry& inquiry, Diagnoses& found) {
  for (const Argument& list : inquiry.trace.line().run_paths) {
    for (const std::string_view entry : tokens(list.text, ":")) {
      if (!list.origin || entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}")) continue;
      const std::string from = inquiry.files.canonical(std::string(directory_of(inquiry.output_path())));
      const std::string folder = inquiry.files.canonical(inquiry.trace.command.locate(entry));
      Diagnosis diagnosis =
          warning(inquiry, Cause::BakedPath,
                  format("the run path of {} will have the {} entry {}", inquiry.output_name(),
                         is_absolute(entry) ? "absolute" : "relative", entry),
                  is_absolute(entry) ? "On another machine that folder is absent, or holds other libraries."
                                     : "It starts at the working directory of whoever runs the program.",
                  entry);
      diagnosis.finding.fixes.push_back(
          {is_system_folder(folder)
               ? "drop the entry"
               : format("if the two are shipped together, write {} instead",
                        shell_quoted(join_path("$ORIGIN", relative_path(from, without_dots(folder)))))});
      found.push_back(std::move(diagnosis));
    }
  }
}

}  // namespace

void audit_unused_libraries(const LinkInquiry& inquiry, Diagnoses& found) {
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
    Diagnosis diagnosis = warning(
        inquiry, Cause::Overlinked,
        format("{} will need {} but uses nothing from it", inquiry.output_name(), input.needed_name()),
        "It will not load on a machine that lacks that library, or has another variant of it.", input.path);
    diagnosis.finding.fixes.push_back(
        {format("unless it is wanted for its constructors or through dlsym, leave {} off the link, or put "
                "-Wl,--as-needed before it",
                inquiry.spelling(input))});
    const bool word_serves_others = std::ranges::any_of(trace.units, [&](const Unit& other) {
      return &other != &library && other.input->named.origin == input.named.origin &&
             (other.object || other.is_needed);
    });
    const auto words = words_of(inquiry, inquiry.named_input(input).named);
    if (words && !word_serves_others) diagnosis.changes = {*words};
    found.push_back(std::move(diagnosis));
  }
}

void audit_baked_paths(const LinkInquiry& inquiry, Diagnoses& found) {
  for (const Unit& library : inquiry.trace.units) {
    const Input& input = *library.input;
    if (!library.is_needed || !has_slash(input.needed_name()) || input.needed_name().starts_with('$'))
      continue;
    const std::string file(base_name(input.path));
    const bool has_soname = !input.file->soname().empty();
    Diagnosis diagnosis = warning(
        inquiry, Cause::BakedPath,
        format("{} will need {} by the path {}", inquiry.output_name(), file, input.needed_name()),
        has_soname
            ? format("That path is the soname of {}, and the loader never searches for a path.", file)
            : format("{} has no soname, so the linker writes it down as it is named, and the loader never "
                     "searches for a path.",
                     file),
        input.path);
    diagnosis.finding.fixes.push_back(
        {format("link {} itself with {}", file, shell_quoted("-Wl,-soname," + file))});
    if (!has_soname) {
      const std::vector<std::string> words = words_for(inquiry, input.path, {});
      diagnosis.finding.fixes.push_back({format("write {} in place of the path", shell_command(words))});
      if (const auto old = words_of(inquiry, input.named))
        diagnosis.changes = {{old->position, old->length, words}};
    }
    found.push_back(std::move(diagnosis));
  }
  // A build system puts the tree's own folders there, and takes them out when it installs.
  if (inquiry.settings.build_tree.empty()) audit_run_paths(inquiry, found);
}

}  // namespace ldwhy::linking
