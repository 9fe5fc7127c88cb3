#include <map>
#include <set>

#include "findings/facts/gpus.hpp"
#include "findings/facts/installed.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "report/difference.hpp"
#include "report/finding_text.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostImportsListed = 4;

// A package stands for its modules.
Strings broken_imports(const FindingGroup& group) {
  Strings modules;
  for (const Occurrence& occurrence : group.occurrences) append(modules, occurrence.finding->modules);
  const std::set<std::string> all(modules.begin(), modules.end());
  modules = without_repeats(std::move(modules));
  std::erase_if(modules, [&](const std::string& module) {
    size_t dot = module.find('.');
    while (dot != std::string::npos && !all.contains(module.substr(0, dot))) dot = module.find('.', dot + 1);
    return dot != std::string::npos;
  });
  std::ranges::stable_partition(modules, [](const std::string& module) { return !has(module, '.'); });
  return modules;
}

// Without the names of many symbols, which tell nothing to whoever only installed the package.
std::string brief_trail(Finding finding) {
  const size_t count = finding.symbols.size();
  if (count <= 1 && finding.missing.empty()) return trail_of(finding);
  finding.symbols.clear();
  if (finding.missing.empty()) finding.missing = count_of(count, "undefined symbol");
  return trail_of(finding);
}

// One installer brings several DLLs, so a group may hold packages that lack different ones. Returns false,
// and draws nothing, if it is of one package.
bool draw_each_package(Screen& screen, const FindingGroup& group) {
  if (!is_dll_name(group.lead->missing)) return false;
  std::map<std::string, FindingGroup> packages;
  for (const Occurrence& occurrence : group.occurrences) {
    if (occurrence.target->package && is_error(*occurrence.finding))
      packages[occurrence.target->package->name].occurrences.push_back(occurrence);
  }
  if (packages.size() < 2) return false;
  for (const auto& [name, own] : packages) {
    Strings lacking;
    for (const Occurrence& occurrence : own.occurrences) add_once(lacking, occurrence.finding->missing);
    const Strings modules = broken_imports(own);
    const char* lead_in = modules.empty()       ? ""
                          : modules.size() == 1 ? "; this import fails: "
                                                : "; these imports fail: ";
    draw_indented(screen, {{format("{} needs {}{}", name, list_of(lacking, kMostImportsListed), lead_in)},
                           {modules.empty() ? "" : list_of(modules, kMostImportsListed), Ink::Bold}});
  }
  return true;
}

void draw_error(Screen& screen, const FindingGroup& group) {
  const Finding& finding = *group.lead;
  const Strings modules = broken_imports(group);
  if (!finding.package || (modules.empty() && !finding.is_of_packages)) return draw_finding(screen, group);
  screen.gap();
  draw_headline(screen, finding);
  const std::string trail = brief_trail(finding);
  const std::string names = list_of(modules, kMostImportsListed);
  if (!draw_each_package(screen, group)) {
    if (modules.size() > 1) draw_indented(screen, {{"these imports fail: "}, {names, Ink::Bold}});
    if (modules.size() != 1 && !trail.empty()) draw_indented(screen, {{trail}});
    if (modules.size() == 1)
      draw_indented(screen,
                    {{"import "}, {names, Ink::Bold}, {trail.empty() ? " fails" : " fails: " + trail}});
  }
  // Whoever is told which release to install has no use for the declarations that differ.
  Finding brief = finding;
  std::erase_if(brief.evidence, [](const Fact& one) {
    return one.is(fact::breaks_too) || one.is(fact::is_not_safe_to_drop);
  });
  if (finding.message.is(fact::built_for_release)) {
    std::erase_if(brief.evidence, [](const Fact& one) {
      return one.is(fact::declares_differently) || one.is(fact::owns_scope);
    });
    brief.near_misses.clear();
  }
  draw_evidence(screen, brief);
  draw_near_misses(screen, brief, "  ");
  screen.gap();
  draw_remedies(screen, finding);
  screen.gap();
}

void draw_warning(Screen& screen, const Finding& finding) {
  draw_headline(screen, finding);
  if (finding.remedies.empty()) return;
  const Remedy& first = finding.remedies[0];
  if (first.command.empty())
    return screen.paragraph({"  fix: ", Ink::Green}, {{words(first.advice)}}, {"       "});
  screen.line({{"  fix: ", Ink::Green}, {first.command, Ink::Cyan}});
}

// What one package's optional parts lack.
struct OptionalParts {
  std::set<std::string> files;
  Strings installer;
  Strings packages;
  Strings lacking;

  void add(const Target& target, const Finding& finding) {
    // A wheel holds copies where a system would have links.
    files.emplace(target.path.substr(0, target.path.rfind(".so")));
    if (std::ranges::any_of(finding.evidence,
                            [](const Fact& one) { return one.is(fact::other_alternative_is_taken); }))
      return;
    const Fact advice = finding.remedies.empty() ? Fact() : finding.remedies[0].advice;
    if (advice.is(remedy::install_libraries)) {
      installer = std::get<Strings>(advice.arguments()[0]);
      for (const std::string& package : std::get<Strings>(advice.arguments()[1])) add_once(packages, package);
    } else if (finding.lacking == Lacking::Library && finding.cause != Cause::SearchPath) {
      add_once(lacking, is_gpu_driver(finding.missing) ? "a GPU's driver" : finding.missing);
    } else if (is_of_gpu(finding)) {
      has_gpu_faults = true;
      add_once(lacking, finding.cause == Cause::GpuDriver ? "a newer driver" : "another GPU");
    } else {
      has_other_faults = true;
    }
  }

  Spans hint() const {
    Strings words = installer;
    append(words, packages);
    if (!packages.empty()) return {{shell_command(words), Ink::Cyan}};
    if (!lacking.empty())
      return {{format("{} {}", files.size() == 1 ? "needs" : "need", list_of(lacking, 2))}};
    return {{has_other_faults ? "cannot load alone" : "alternatives that are not used here"}};
  }

  bool has_other_faults = false;
  bool has_gpu_faults = false;
};

void draw_optional_parts(Screen& screen, const std::map<std::string, OptionalParts>& packages) {
  size_t width = 0;
  for (const auto& entry : packages) width = std::max(width, columns_of(printable(entry.first)));
  screen.gap();
  const bool has_gpu_faults =
      std::ranges::any_of(packages, [](const auto& entry) { return entry.second.has_gpu_faults; });
  screen.line({{"warning", Ink::Yellow},
               {format(": optional parts that cannot load{} (--all has the details)",
                       has_gpu_faults ? " or run" : ""),
                Ink::Bold}});
  for (const auto& [name, parts] : packages) {
    Spans spans{{format("  {}{}  {:<9}  ", name, std::string(width - columns_of(printable(name)), ' '),
                        count_of(parts.files.size(), "file"))}};
    append(spans, parts.hint());
    screen.line(spans);
  }
  screen.gap();
}

}  // namespace

void draw_by_package(Screen& screen, const std::vector<FindingGroup>& groups) {
  std::vector<const FindingGroup*> errors;
  for (const FindingGroup& group : groups) {
    if (is_error(*group.lead) && !group.lead->is_in_baseline) errors.push_back(&group);
  }
  std::ranges::stable_partition(errors,
                                [](const FindingGroup* group) { return !broken_imports(*group).empty(); });
  for (const FindingGroup* group : errors) draw_error(screen, *group);
  std::map<std::string, OptionalParts> optional;
  for (const FindingGroup& group : groups) {
    const Finding& lead = *group.lead;
    if (lead.message.is(fact::runs_by_ptx) || lead.message.is(fact::has_no_cuda_code))
      draw_headline(screen, lead);
    if (lead.severity != Severity::Warning || lead.is_in_baseline || group.is_part_of_error) continue;
    if (!lead.is_optional || !group.occurrences[0].target->package) draw_warning(screen, lead);
    for (const auto& [target, finding] : group.occurrences) {
      if (finding->is_optional && target->package) optional[target->package->name].add(*target, *finding);
    }
  }
  if (!optional.empty()) draw_optional_parts(screen, optional);
}

}  // namespace ldwhy
