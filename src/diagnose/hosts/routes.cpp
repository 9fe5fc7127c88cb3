#include "diagnose/hosts/rules.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/paths.hpp"

// Ways to a library other than the import of its package. These rules only add a route: what its steps supply
// is for the rules on earlier imports and preloads to say.
namespace ldwhy {
namespace {

bool supplies_some(const Subject& subject, const Lack& lack, const PythonEnvironment& python,
                   const ImportRoute& route) {
  return std::ranges::any_of(earlier_steps(subject, python, route), [&](const ImportStep& step) {
    return std::ranges::any_of(
        subject.knowledge.loaded_with(step.path, python.interpreter), [&](const Supplier& file) {
          return lack.is_missing(file) || (step.global && lack.supplied_by(*file.binary) > 0);
        });
  });
}

struct HeldLibrary {
  std::string package;
  std::string path;
};

std::vector<HeldLibrary> copies_in_packages(const Subject& subject, const PythonEnvironment& python,
                                            const std::string& name) {
  constexpr size_t kDepth = 3;  // As far as torch/lib, and one more.
  std::vector<HeldLibrary> copies;
  const auto search = [&](const std::string& folder, const std::string& package) {
    const FolderIndex* index = subject.knowledge.inventory.index(folder, kDepth);
    if (!index) return;
    for (const std::string& path : index->libraries_starting_with(name)) {
      if (base_name(path) != name) continue;
      const std::string top =
          top_entry(subject.files().canonical(folder), subject.files().real_folder_of(path));
      copies.push_back({package.empty() ? std::string(split(base_name(top), ".")[0]) : package, path});
    }
  };
  for (const std::string& folder : python.module_folders()) search(folder, "");
  for (const auto& [module, redirect] : python.redirects) {
    if (!has(module, '.')) search(redirect.home, module);
  }
  return copies;
}

// Packages also carry other people's libraries, and that a file needs OpenBLAS says nothing of NumPy. Those
// have a release or a hash in their names.
bool ties_to_package(const Subject& subject, const Lack& lack, const HeldLibrary& copy) {
  constexpr size_t kTellingLength = 3;
  const std::string name(base_name(copy.path));
  if (is_language_runtime(name) || is_gpu_driver(name) || is_common_system_library(name) ||
      brings_library(true, "cuda-toolkit", name))
    return false;
  const std::string stem = lowercase(split(library_stem(name), "_-")[0]);
  const std::string package = lowercase(copy.package);
  if (stem.size() >= kTellingLength && (package == stem || package == "py" + stem)) return true;
  const Binary* binary = subject.knowledge.system.open(copy.path).or_empty();
  return name.ends_with(".so") && !has_hashed_name(name) && binary && lack.supplied_by(*binary) > 0;
}

// Null for a file that has a process of another kind, or an environment of its own.
const PythonEnvironment* python_for_outsider(const Subject& subject) try {
  if (subject.knowledge.settings.judges_package) return nullptr;
  if (subject.python) return subject.python->interpreter.empty() ? nullptr : subject.python;
  if (!subject.plan.scenario.program.empty() || subject.place().environment) return nullptr;
  const auto& active = subject.knowledge.active_python("");
  return active && subject.knowledge.system.open_named(active->interpreter).fits_with(subject.binary)
             ? &*active
             : nullptr;
} catch (const UsageError&) {
  return nullptr;  // Nothing says yet that it is for Python at all.
}

// Reading a framework's source takes a second, and is of no use for libraries that no package has.
bool lacks_only_outside_libraries(const Subject& subject, const Lack& lack) {
  Strings folders = subject.python->module_folders();
  add_once(folders, subject.place().import_root);
  const auto is_in_package = [&](const Request* request) {
    return std::ranges::any_of(folders, [&](const std::string& folder) {
      const FolderIndex* index = subject.knowledge.inventory.index(folder, FolderIndex::kWholeTree);
      return !index ||
             !index->libraries_starting_with(request->name.substr(0, request->name.find(".so")) + ".so")
                  .empty();
    });
  };
  return !lack.libraries.empty() && subject.python->kind != PythonEnvironment::Kind::Conda &&
         std::ranges::none_of(lack.libraries, is_in_package);
}

}  // namespace

bool use_loading_source(Subject& subject, const Lack& lack) {
  if (!subject.python || lacks_only_outside_libraries(subject, lack)) return false;
  const PythonImports& imports = subject.knowledge.imports;
  const auto& steps = imports.steps_around(*subject.python, subject.path);
  const size_t position = earlier_steps(subject, *subject.python, {}).size();
  const bool is_reached = position < steps.size();
  if (is_reached && steps[position].is_module) return false;
  const std::vector<ImportRoute> routes = imports.routes_to(*subject.python, subject.path);
  const auto helps = [&](const ImportRoute& route) {
    return supplies_some(subject, lack, *subject.python, route);
  };
  // Where the package's own import opens it, another file's good order is no help.
  if (is_reached && !std::ranges::all_of(routes, helps)) return false;
  for (const ImportRoute& route : routes) {
    if (has(subject.routes, route) || !helps(route)) continue;
    subject.routes.push_back(route);
    return true;
  }
  return false;
}

bool use_installed_host(Subject& subject, const Lack& lack) {
  // What is installed, or what a package's source loads, must see to the imports itself.
  if (lack.libraries.empty() || is_site_folder(subject.place().import_root) ||
      !subject.knowledge.inventory.owners.in_environment(subject.path).empty())
    return false;
  // Nor is a file that a scan meets in the system's own folders built against what pip has installed.
  if (subject.depth == Depth::Scan && !subject.python &&
      is_within(subject.files().canonical(subject.path), "/usr/lib"))
    return false;
  const PythonEnvironment* python = python_for_outsider(subject);
  if (!python) return false;
  const PythonImports& imports = subject.knowledge.imports;
  if (earlier_steps(subject, *python, {}).size() < imports.steps_around(*python, subject.path).size())
    return false;
  for (const Request* request : lack.libraries) {
    for (const HeldLibrary& copy : copies_in_packages(subject, *python, request->name)) {
      const Strings homes = homes_of_module(subject.files(), *python, copy.package);
      if (homes.empty() || is_within(subject.files().canonical(subject.path), homes[0])) continue;
      const ImportRoute route{join_path(homes[0], "__init__.py")};
      if (has(subject.routes, route) || !ties_to_package(subject, lack, copy) ||
          !supplies_some(subject, lack, *python, route))
        continue;
      if (!subject.python) judge_in(subject, *python);
      subject.routes.push_back(route);
      subject.assume(fact::judged_after_import(copy.package, request->name));
      return true;
    }
  }
  return false;
}

}  // namespace ldwhy
