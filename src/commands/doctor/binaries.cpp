#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "diagnose/wording.hpp"
#include "formats/elf/sections.hpp"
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
  for (const auto* entries : {&process.program().run_path, &process.library_path}) {
    for (const PathEntry& entry : *entries) paths.push_back(join_path(entry.folder, name));
  }
  paths.emplace_back(process.runtime->ask_cache(name));
  for (const std::string& folder : process.profile().default_directories)
    paths.push_back(join_path(folder, name));

  const FileTree& files = process.system.files;
  std::vector<std::string> copies;
  for (const std::string& path : paths) {
    if (const auto real = files.real_path(path)) add_once(copies, *real);
  }
  return copies;
}

std::vector<std::string> names_worth_showing(const Process& process) {
  std::vector<std::string> names = {"libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libcuda.so.1"};
  for (const PathEntry& entry : process.library_path) {
    const auto listed = process.system.files.list(entry.folder.empty() ? "." : entry.folder);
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
  const Image* image = *system.images.open(path);
  const std::string_view newest =
      image && image->dynamic ? newest_in_series(image->dynamic->versions, "GLIBCXX_3.4") : "";
  return system.files.shown(path) + (newest.empty() ? "" : format(", up to {}", newest));
}

// Each compiler and some linkers leave their name in .comment.
std::vector<std::string> tools_that_built(const ElfFile& elf) {
  std::vector<std::string> tools;
  const ElfSections sections(elf);
  for (const Section& section : sections.all()) {
    if (sections.name(section) != ".comment") continue;
    for (const std::string_view tool : tokens(sections.contents(section).view(), std::string_view("\0", 1))) {
      if (tools.size() < kMostNames) add_once(tools, tool);
    }
  }
  return tools;
}

std::string highest_versions_needed(const DynamicInfo& dynamic) {
  std::map<std::string_view, std::string_view> highest;
  for (const Version& version : dynamic.versions.needed()) {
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
  if (!system.images.open(program)) return section;
  const auto started = simulate(system, {.program = program});
  if (!started->runtime) return section;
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
  const Image& image = inventory.system.images.open_named(path);
  ReportSection section{"How it was built"};
  section.add("File", files.shown(path));
  for (const Package& owner : inventory.owners.in_environment(path)) {
    section.add("From", owner.describe());
    section.add("Which requires", declared_requirements(files, owner));
  }
  if (!image.elf) return section;
  section.add("Machine", machine_name(*image.header));
  for (const std::string& tool : unless_damaged([&] { return tools_that_built(*image.elf); }))
    section.add("Built with", without_accounts(tool));
  if (!image.dynamic) return section;
  const DynamicInfo& dynamic = *image.dynamic;
  std::vector<std::string> needed;
  for (const Dependency& dependency : dynamic.dependencies) {
    needed.emplace_back(dependency.name);
    const size_t number = dependency.name.find(".so.");
    if (library_stem(dependency.name) == "cudart" && number != std::string_view::npos) {
      section.add("Built for", format("CUDA {}", dependency.name.substr(number + 4)));
    }
  }
  section.add("Soname", std::string(dynamic.soname));
  section.add("Linked to", join(needed, " "));
  section.add(dynamic.rpath ? "RPATH" : "RUNPATH", std::string(dynamic.run_path()));
  section.add("Needs versions", highest_versions_needed(dynamic));
  section.add("Binding", dynamic.binds_now ? "immediate (-z now)" : "lazy");
  return section;
}

}  // namespace ldwhy
