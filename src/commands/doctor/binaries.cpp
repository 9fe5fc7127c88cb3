#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "diagnose/load/load_inquiry.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "loader/simulate.hpp"
#include "python/metadata.hpp"
#include "report/sentence.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostNames = 40;

// Where a copy may lie that the loader passes over.
Strings other_copies(const Process& process, const std::string& name) {
  Strings copies;
  const auto add = [&](const std::string& path) {
    if (const auto real = process.system.files.real_path(path)) add_once(copies, *real);
  };
  for (const PathEntry& entry : process.program().run_path) add(join_path(entry.folder, name));
  for (const std::string& folder : process.folders_of({Rule::LibraryPath})) add(join_path(folder, name));
  process.for_each_candidate({.name = name, .requester = &process.program()}, [&](const Attempt& attempt) {
    if (attempt.rule == Rule::Cache) add(attempt.path);
    return false;
  });
  for (const std::string& folder : process.default_folders()) add(join_path(folder, name));
  return copies;
}

Strings names_worth_showing(const Process& process) {
  Strings names = {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libcuda.so.1"};
  for (const std::string& folder : process.folders_of({Rule::LibraryPath})) {
    for (const DirectoryEntry& file : process.system.files.list(folder.empty() ? "." : folder).or_empty()) {
      if (names.size() < kMostNames && contains(file.name, ".so.") &&
          other_copies(process, file.name).size() > 1) {
        add_once(names, file.name);
      }
    }
  }
  return names;
}

std::string with_newest_version(const TargetSystem& system, const std::string& path) {
  const Binary* binary = system.open(path).or_empty();
  const std::string_view newest = binary ? newest_in_series(binary->versions(), "GLIBCXX_3.4") : "";
  return system.files.shown(path) + (newest.empty() ? "" : format(", up to {}", newest));
}

// Each compiler and some linkers leave their name in .comment.
Strings tools_that_built(const Binary& binary) {
  Strings tools;
  for (const std::string_view tool : tokens(binary.section(".comment"), std::string_view("\0", 1))) {
    if (tools.size() < kMostNames) add_once(tools, tool);
  }
  return tools;
}

std::string highest_versions_needed(const Binary& binary) {
  std::map<std::string_view, std::string_view> highest;
  for (const VersionNeed& version : binary.version_needs()) {
    const std::string_view series = version_series(version.name);
    std::string_view& kept = highest[series.empty() ? version.name : series];
    if (compare_naturally(version.name, kept) > 0) kept = version.name;
  }
  Strings names;
  for (const auto& [series, name] : highest) names.emplace_back(name);
  return join(names, " ");
}

// The line of a wheel's METADATA pins the framework release that it was built for, where anything does.
std::string declared_requirements(const FileTree& files, const Package& package) {
  Strings pins;
  for (const Requirement& requirement : requirements_of(files, package)) {
    if (!requirement.pin.empty() && !contains(requirement.marker, "extra")) pins.push_back(requirement.pin);
  }
  return join(pins, ", ");
}

}  // namespace

ReportSection describe_picked_copies(const TargetSystem& system, const std::string& program) {
  ReportSection section{"Which copy would be loaded"};
  if (!system.open(program)) return section;
  const auto started = simulate(system, {.program = program});
  if (!started->loader) return section;
  section.add("In", system.files.shown(program));
  for (const std::string& name : names_worth_showing(*started)) {
    const auto process = simulate(system, {.program = program, .openings = {{name}}});
    const LoadedObject* object = process->find_by_name(name);
    if (!object || !object->first_request) continue;
    const Attempt& taken = object->first_request->taken;
    const std::string real = system.files.canonical(object->path);
    section.rows.push_back({name, format("{}, by {}", with_newest_version(system, real),
                                         words(describe_rule(taken.rule, taken.rule_owner)))});
    for (const std::string& other : other_copies(*process, name)) {
      if (other != real) section.rows.push_back({"", "not " + with_newest_version(system, other)});
    }
  }
  return section;
}

ReportSection describe_build(const Inventory& inventory, const std::string& path) {
  const FileTree& files = inventory.system.files;
  const Binary& binary = inventory.system.open_named(path);
  ReportSection section{"How it was built"};
  section.add("File", files.shown(path));
  for (const Package& owner : inventory.owners.in_environment(path)) {
    section.add("From", describe(owner));
    section.add("Which requires", declared_requirements(files, owner));
  }
  section.add("Machine", binary.machine());
  section.add("File version", binary.file_version());
  section.add("Visual C++", binary.toolset());
  for (const std::string& tool : tools_that_built(binary)) section.add("Built with", without_accounts(tool));
  if (!binary.is_dynamic()) return section;
  Strings needed;
  for (const std::string_view name : binary.needs()) {
    needed.emplace_back(name);
    const size_t number = name.find(".so.");
    if (library_stem(name) == "cudart" && number != std::string_view::npos)
      section.add("Built for", format("CUDA {}", name.substr(number + 4)));
  }
  section.add("Soname", binary.own_name());
  section.add("Linked to", join(needed, " "));
  section.add("Needs versions", highest_versions_needed(binary));
  add_linkage(binary, section);
  return section;
}

}  // namespace ldwhy
