#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "diagnose/wording.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "loader/simulate.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostNames = 40;

// Where a copy may lie that the loader passes over.
std::vector<std::string> other_copies(const Process& process, const std::string& name) {
  std::vector<std::string> paths;
  for (const PathEntry& entry : process.program().run_path) paths.push_back(join_path(entry.folder, name));
  for (const std::string& folder : process.folders_of({Rule::LibraryPath}))
    paths.push_back(join_path(folder, name));
  process.for_each_candidate({.name = name, .requester = &process.program()}, [&](const Attempt& attempt) {
    if (attempt.rule == Rule::Cache) paths.push_back(attempt.path);
    return false;
  });
  for (const std::string& folder : process.default_folders()) paths.push_back(join_path(folder, name));

  const FileTree& files = process.system.files;
  std::vector<std::string> copies;
  for (const std::string& path : paths) {
    if (const auto real = files.real_path(path)) add_once(copies, *real);
  }
  return copies;
}

std::vector<std::string> names_worth_showing(const Process& process) {
  std::vector<std::string> names = {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libcuda.so.1"};
  for (const std::string& folder : process.folders_of({Rule::LibraryPath})) {
    const auto listed = process.system.files.list(folder.empty() ? "." : folder);
    for (const DirectoryEntry& file : *listed) {
      if (names.size() < kMostNames && contains(file.name, ".so.") &&
          other_copies(process, file.name).size() > 1) {
        add_once(names, file.name);
      }
    }
  }
  return names;
}

std::string with_newest_version(const TargetSystem& system, const std::string& path) {
  const Binary* binary = *system.open(path);
  const std::string_view newest = binary ? newest_in_series(binary->versions(), "GLIBCXX_3.4") : "";
  return system.files.shown(path) + (newest.empty() ? "" : format(", up to {}", newest));
}

// Each compiler and some linkers leave their name in .comment.
std::vector<std::string> tools_that_built(const Binary& binary) {
  std::vector<std::string> tools;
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
  std::vector<std::string> names;
  for (const auto& [series, name] : highest) names.emplace_back(name);
  return join(names, " ");
}

// The line of a wheel's METADATA pins the framework release that it was built for, where anything does.
std::string declared_requirements(const FileTree& files, const Package& package) {
  if (package.manager != Package::Manager::Pip) return "";
  const auto metadata = files.read(join_path(directory_of(package.manifest), "METADATA"));
  std::vector<std::string> requirements;
  for (const std::string_view line : split(metadata->bytes, "\n")) {
    if (trim(line).empty()) break;
    // What follows an @ is an address, which may hold a token.
    const std::string requirement = setting_in(line.substr(0, line.find_first_of(";@")), "Requires-Dist");
    if (!requirement.empty() && !contains(line, "extra")) requirements.push_back(requirement);
  }
  return join(requirements, ", ");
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
                                         describe_rule(taken.rule, taken.rule_owner))});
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
    section.add("From", owner.describe());
    section.add("Which requires", declared_requirements(files, owner));
  }
  section.add("Machine", binary.machine());
  for (const std::string& tool : tools_that_built(binary)) section.add("Built with", without_accounts(tool));
  if (!binary.is_dynamic()) return section;
  std::vector<std::string> needed;
  for (const std::string_view name : binary.needs()) {
    needed.emplace_back(name);
    const size_t number = name.find(".so.");
    if (library_stem(name) == "cudart" && number != std::string_view::npos)
      section.add("Built for", format("CUDA {}", name.substr(number + 4)));
  }
  section.add("Soname", std::string(binary.own_name()));
  section.add("Linked to", join(needed, " "));
  add_run_path(binary, section);
  section.add("Needs versions", highest_versions_needed(binary));
  add_binding_mode(binary, section);
  return section;
}

}  // namespace ldwhy
