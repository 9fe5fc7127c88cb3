#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "diagnose/providers.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy::linking {
namespace {

// The archive or shared library that holds the reference. All object files count as one user, which is null.
const Input* holder_of(const OpenReference& reference) {
  const Unit* unit = reference.user;
  return unit && (unit->member || !unit->object) ? unit->input : nullptr;
}

std::vector<const Input*> holders_of(const References& references) {
  std::vector<const Input*> holders;
  for (const OpenReference& reference : references) add_once(holders, holder_of(reference));
  return holders;
}

References held_by(const Input* holder, References references) {
  std::erase_if(references, [&](const OpenReference& reference) { return holder_of(reference) != holder; });
  return references;
}

void add_route(const LinkInquiry& inquiry, const std::vector<DeclaredDependency>& route, Finding& finding) {
  std::vector<std::string> steps;
  for (const DeclaredDependency& step : route) {
    steps.push_back(
        format("{}:{} lists {} under {}", base_name(step.file), step.line, step.item, step.field));
    add_once(finding.locations, Location{inquiry.files.shown(step.file), step.line});
  }
  add_once(finding.evidence, join(steps, ", and ") + ": whoever links the archive must add it.");
}

// Returns whether a .pc or CMake file says that the archive needs this library.
bool describe_declaration(const OpenCase& open, const Input& archive, const Candidate& provider,
                          Finding& finding) {
  const std::string_view library = link_name(provider.path);
  for (const auto& [name, route] : open.nearby.declared_by(archive.path)) {
    if (name != library) continue;
    add_route(open.inquiry, route, finding);
    return true;
  }
  const auto exported =
      find_in_cmake_exports(open.inquiry.files, open.nearby.cmake_files(), archive.path, library);
  if (exported) add_route(open.inquiry, {*exported}, finding);
  if (const auto pc_file = open.nearby.pc_file_of(archive.path); pc_file && !exported) {
    finding.evidence.push_back(
        format("{} does not list -l{}, though it should.", base_name(*pc_file), library));
  }
  return exported.has_value();
}

void describe_dependency(const LinkInquiry& inquiry, const Candidate& provider, Finding& finding) {
  const Input& through = *provider.needed_by;
  finding.evidence.push_back(
      format("{} depends on {}, but a link does not look through a library to its dependencies.",
             base_name(through.path), base_name(provider.path)));
  const bool is_used = std::ranges::any_of(inquiry.trace.symbols, [&](const auto& entry) {
    return entry.second.strongly_by_object && entry.second.definer && entry.second.definer->input == &through;
  });
  if (!is_used && through.named.mode.as_needed) {
    add_once(finding.evidence,
             format("{} itself defines nothing that is used, so --as-needed drops it, and its "
                    "dependencies are not loaded either.",
                    base_name(through.path)));
  }
}

void add_fixes(const OpenCase& open, const Input* holder, const std::string& user, Diagnosis& diagnosis) {
  std::vector<Fix>& fixes = diagnosis.finding.fixes;
  const std::string flags = shell_command(diagnosis.added);
  fixes.push_back(
      {format("put {} after {}", flags, holder ? open.inquiry.spelling(*holder) : "the object files")});
  if (has(diagnosis.added, "-lstdc++"))
    fixes.push_back({"link with the C++ driver (g++, not gcc), which adds -lstdc++"});
  if (!holder) return;
  if (holder->file->kind == InputFile::Kind::Shared) {
    fixes.push_back({format("better, relink {} itself with {} and -Wl,-z,defs", user, flags)});
  } else if (const auto pc_file = open.nearby.pc_file_of(holder->path)) {
    fixes.push_back({"replace the archive with all that it needs, which this prints",
                     "ldwhy flags " + shell_quoted(open.inquiry.files.shown(*pc_file))});
  }
}

Diagnosis diagnose(const OpenCase& open, const Shortfall& shortfall) {
  const LinkInquiry& inquiry = open.inquiry;
  const auto& [holder, providers, references] = shortfall;
  std::vector<std::string> names;
  for (const Candidate& provider : providers) {
    const bool is_plain = base_name(provider.path).starts_with("lib") && is_system_folder(provider.path);
    names.push_back(is_plain ? format("lib{}", link_name(provider.path))
                             : std::string(base_name(provider.path)));
  }

  const std::string user = holder ? std::string(base_name(holder->path)) : inquiry.output_name();
  Diagnosis diagnosis{inquiry.finding(Cause::Underlinked,
                                      format("{} uses {}, which {} not on the link line", user,
                                             list_of(names), names.size() == 1 ? "is" : "are"),
                                      user + join(names, " "))};
  Finding& finding = diagnosis.finding;
  // An archive goes before the other libraries, which it may need.
  const bool are_shared = std::ranges::all_of(
      providers, [](const Candidate& provider) { return provider.file->kind == InputFile::Kind::Shared; });
  const Place place = are_shared ? place_at_end(inquiry) : place_after(inquiry, references);
  for (const Candidate& provider : providers) {
    finding.evidence.push_back(
        format("{} defines {}.", inquiry.describe(provider.path), mention(provider.symbols)));
    append(diagnosis.added, words_for(inquiry, provider.path, place));
  }
  add_users(references, finding);
  for (const Candidate& provider : providers) {
    if (provider.needed_by) describe_dependency(inquiry, provider, finding);
    const bool is_declared = holder && holder->file->kind == InputFile::Kind::Archive &&
                             describe_declaration(open, *holder, provider, finding);
    // Some installed library has a `compress` or an `init` by chance.
    const bool may_be_chance = is_system_folder(provider.path) && provider.symbols.size() == 1 &&
                               !is_toolchain_runtime(provider.path) &&
                               !is_named_after(provider.symbols[0], provider.path);
    if (may_be_chance && !is_declared && !provider.needed_by) finding.confidence = Confidence::Likely;
  }
  diagnosis.user = holder ? holder->path : "";
  diagnosis.changes = {{place.position, 0, diagnosis.added}};
  add_fixes(open, holder, user, diagnosis);
  return diagnosis;
}

template <class Choose>
void add_providers(OpenCase& open, const Choose& choose) {
  for (const Input* holder : holders_of(open.references)) {
    for (const Candidate& provider : choose(holder, held_by(holder, open.references))) {
      const auto known = std::ranges::find(open.shortfalls, holder, &Shortfall::holder);
      Shortfall& shortfall =
          known == open.shortfalls.end() ? open.shortfalls.emplace_back(Shortfall{holder}) : *known;
      shortfall.providers.push_back(provider);
      append(shortfall.references, take_references(open.references, provider.symbols));
    }
  }
}

// Another build of a library that is on the line is no library to add.
Candidates without_twins(const LinkInquiry& inquiry, Candidates candidates) {
  std::unordered_set<std::string_view> linked;
  for (const Input& input : inquiry.trace.inputs) {
    if (!input.is_indirect) linked.insert(link_name(input.path));
  }
  std::erase_if(candidates,
                [&](const Candidate& candidate) { return linked.contains(link_name(candidate.path)); });
  return candidates;
}

}  // namespace

void underlinked_to_declared(OpenCase& open) {
  const Candidates dependencies = open.nearby.dependencies();
  add_providers(open, [&](const Input* holder, const References& references) {
    Candidates candidates =
        holder ? without_twins(open.inquiry, open.nearby.declared_libraries(holder->path)) : Candidates();
    append(candidates, dependencies);
    return cover(open.inquiry, std::move(candidates), references);
  });
}

void underlinked_to_nearby(OpenCase& open) {
  Candidates candidates = without_twins(open.inquiry, open.nearby.own_libraries());
  // A nearby library may hold a copy of the C++ runtime, which is not the one to link.
  append(candidates, open.nearby.runtimes());
  add_providers(open, [&](const Input* /*holder*/, const References& references) {
    return cover(open.inquiry, candidates, references);
  });
}

void underlinked_to_installed(OpenCase& open) {
  for (const auto list : {&Neighbourhood::installed_libraries, &Neighbourhood::installed_archives}) {
    if (open.references.empty()) return;
    const Candidates candidates = without_twins(open.inquiry, (open.nearby.*list)());
    add_providers(open, [&](const Input* /*holder*/, References references) {
      constexpr size_t kShortestTellingName = 4;
      std::erase_if(references, [](const OpenReference& reference) {
        return reference.symbol.size() < kShortestTellingName || reference.symbol == "main";
      });
      return cover(open.inquiry, candidates, references);
    });
  }
}

void report_shortfalls(OpenCase& open) {
  for (Shortfall& shortfall : open.shortfalls) {
    // The other libraries may need the runtimes too.
    std::ranges::stable_sort(shortfall.providers, {}, [](const Candidate& provider) {
      return std::pair(is_part_of_c_library(provider.path), is_toolchain_runtime(provider.path));
    });
    open.found.push_back(diagnose(open, shortfall));
  }
}

void underlinked_to_absent(OpenCase& open) {
  for (const Input* holder : holders_of(open.references)) {
    const Names symbols = symbols_of(held_by(holder, open.references));
    if (!holder || symbols.empty()) continue;
    auto absent = open.nearby.declared_by(holder->path);
    std::erase_if(absent, [&](const auto& entry) {
      return is_toolchain_runtime("lib" + entry.first + ".so") || entry.first == link_name(holder->path) ||
             !open.nearby.paths_starting_with("lib" + entry.first + ".").empty();
    });
    if (absent.empty()) continue;
    const auto hinted = std::ranges::find_if(
        absent, [&](const auto& entry) { return is_named_after(symbols[0], entry.first); });
    const auto& [name, route] = hinted == absent.end() ? absent[0] : *hinted;
    Finding finding =
        open.inquiry.finding(Cause::Underlinked,
                             format("{} uses lib{}, which is neither on the link line nor installed",
                                    base_name(holder->path), name),
                             holder->path);
    finding.confidence = Confidence::Likely;
    add_users(take_references(open.references, symbols), finding);
    add_route(open.inquiry, route, finding);
    finding.fixes.push_back({format("install the development package of lib{0}, and put -l{0} after {1}",
                                    name, open.inquiry.spelling(*holder))});
    open.found.push_back({std::move(finding)});
  }
}

}  // namespace ldwhy::linking
