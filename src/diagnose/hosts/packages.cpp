#include "diagnose/hosts/imported_files.hpp"
#include "diagnose/hosts/rules.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/paths.hpp"

// What a library's package imports and requires.
namespace ldwhy {
namespace {

using RoutedStep = std::pair<const ImportStep&, const ImportRoute&>;

std::vector<RoutedStep> steps_on(const Subject& subject, std::span<const ImportRoute> routes) {
  std::vector<RoutedStep> steps;
  for (const ImportRoute& route : routes) {
    for (const ImportStep& step : earlier_steps(subject, *subject.python, route))
      steps.emplace_back(step, route);
  }
  return steps;
}

std::vector<RoutedStep> steps_on_all_routes(const Subject& subject, const Lack& lack) {
  if (!subject.python) return {};
  const bool is_usual = subject.routes.size() == 1 && !subject.python->is_windows &&
                        subject.plan.scenario.program == subject.python->interpreter;
  if (is_usual && !subject.knowledge.imported_files(*subject.python, subject.path).may_supply(subject, lack))
    return {};
  return steps_on(subject, subject.routes);
}

bool is_planned(const Subject& subject, const ImportStep& step) {
  return std::ranges::any_of(subject.plan.scenario.openings, [&](const Opening& opening) {
    return opening.name == step.path && (opening.global || !step.global);
  });
}

bool may_count_on(Subject& subject, const ImportStep& step, const ImportRoute& route) {
  if (subject.knowledge.imports.is_certain(step, *subject.python, subject.path, route)) return true;
  subject.doubtful_step = step;
  return false;
}

// For a package alone, a copy on this machine only stands in for that of an absent requirement.
bool is_stand_in(const Subject& subject, const Supplier& file) {
  return subject.knowledge.settings.judges_package && !is_toolchain_runtime(file.path) &&
         !is_common_system_library(base_name(file.path)) &&
         !subject.knowledge.place_of(file.path).environment;
}

// Whether the environment has no other copy of them, which another package could have loaded first.
bool lacks_only_own_libraries(const Subject& subject, const Lack& lack) {
  const std::string& root = subject.place().import_root;
  if (!subject.python || subject.routes.size() > 1 || root.empty() || lack.libraries.empty()) return false;
  const std::string top = top_entry(root, subject.files().canonical(subject.path));
  Strings folders = subject.python->module_folders();
  add_once(folders, root);
  return std::ranges::all_of(lack.libraries, [&](const Request* request) {
    Strings copies;
    const auto search = [&](const std::string& folder, size_t depth) {
      if (const FolderIndex* index = subject.knowledge.inventory.index(folder, depth))
        append(copies, index->libraries_starting_with(request->name));
    };
    search(top, FolderIndex::kWholeTree);
    if (copies.empty()) return false;
    for (const std::string& folder : folders) search(folder, FolderIndex::kWholeTree);
    search(join_path(subject.python->prefix, "lib"), 0);
    return std::ranges::all_of(copies, [&](const std::string& copy) { return is_within(copy, top); });
  });
}

bool open_first_that_helps(Subject& subject, const Lack& lack, const std::vector<RoutedStep>& steps) {
  Scenario& scenario = subject.plan.scenario;
  for (const auto& [step, route] : steps) {
    Strings names;
    for (const Supplier& file : subject.knowledge.loaded_with(step.path, scenario.program)) {
      if (is_stand_in(subject, file)) continue;
      for (const Request& request : lack.process.requests) {
        const bool is_answered_otherwise = !request.object || request.object->binary != file.binary;
        if (has(file.names, request.name) && is_answered_otherwise) add_once(names, request.name);
      }
    }
    // Its libraries are there in either mode. Whether its symbols are is asked when they are needed.
    const ImportStep local{step.path, step.package};
    if (names.empty() || is_planned(subject, local) || !may_count_on(subject, local, route)) continue;
    subject.open_first({.name = step.path,
                        .global = step.global && subject.knowledge.imports.is_certain(step, *subject.python,
                                                                                      subject.path, route)});
    subject.assume(fact::loaded_already(names, step.package, true));
    return true;
  }
  return false;
}

}  // namespace

std::span<const ImportStep> earlier_steps(const Subject& subject, const PythonEnvironment& python,
                                          const ImportRoute& route) {
  const auto& steps = subject.knowledge.imports.steps_around(python, subject.path, route);
  return {steps.begin(), std::ranges::find_if(steps, [&](const ImportStep& step) {
            return subject.knowledge.system.open(step.path).or_empty() == &subject.binary;
          })};
}

bool use_earlier_imports(Subject& subject, const Lack& lack) {
  // Following the imports of other packages takes a second for a framework.
  const ImportRoute at_home{.stays_in_package = true};
  if (lacks_only_own_libraries(subject, lack) &&
      open_first_that_helps(subject, lack, steps_on(subject, {&at_home, 1})))
    return true;
  return open_first_that_helps(subject, lack, steps_on_all_routes(subject, lack));
}

bool use_required_packages(Subject& subject, const Lack& lack) {
  const auto* required = lack.libraries.empty() || !subject.python ? nullptr : subject.requirements();
  if (!required) return false;
  std::map<std::string, Strings> supplied;
  for (const auto& [path, package] : required->graph.libraries_for(required->package, lack.library_names())) {
    const std::string name(base_name(path));
    if (!is_link_time_stub(path) && subject.files().exists(path) &&
        subject.plan.scenario.substitutes.emplace(name, path).second)
      supplied[package].push_back(name);
  }
  for (const auto& [package, names] : supplied) subject.assume(fact::loaded_already(names, package, false));
  return !supplied.empty();
}

bool use_global_preloads(Subject& subject, const Lack& lack) {
  for (const auto& [step, route] : steps_on_all_routes(subject, lack)) {
    if (!step.global || is_planned(subject, step)) continue;
    const auto helps = [&](const Supplier& file) {
      return !is_stand_in(subject, file) && lack.supplied_by(*file.binary) > 0;
    };
    const Suppliers& files = subject.knowledge.loaded_with(step.path, subject.plan.scenario.program);
    if (std::ranges::none_of(files, helps) || !may_count_on(subject, step, route)) continue;
    subject.open_first({.name = step.path, .global = true});
    subject.assume(fact::judged_after_preload(step.path, step.package));
    return true;
  }
  return false;
}

}  // namespace ldwhy
