#include "diagnose/hosts/rules.hpp"
#include "diagnose/providers.hpp"
#include "inventory/library_names.hpp"
#include "inventory/system_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// What a library's package imports and requires.
namespace ldwhy {
namespace {

std::span<const ImportStep> earlier_steps(const Subject& subject) {
  if (!subject.python) return {};
  const auto& steps = subject.knowledge.imports.steps_around(*subject.python, subject.path);
  return {steps.begin(), std::ranges::find_if(steps, [&](const ImportStep& step) {
            return *subject.knowledge.system.images.open(step.path) == &subject.image;
          })};
}

bool is_planned(const Subject& subject, const ImportStep& step) {
  const std::vector<Opening>& openings = subject.plan.scenario.openings;
  return std::ranges::find(openings, step.path, &Opening::name) != openings.end();
}

const HostKnowledge::Required* requirements(const Subject& subject) {
  const auto& own = subject.knowledge.place_of(subject.path).environment;
  if (!own) return nullptr;
  const auto& package = subject.knowledge.family_of(subject.path).package;
  if (!package) return nullptr;
  PythonEnvironment environment = *own;
  if (subject.python) append(environment.site_folders, subject.python->site_folders);
  return &subject.knowledge.required_by(*package, environment);
}

bool is_named_after_any(std::string_view library, const std::vector<std::string>& packages) {
  const std::string stem = normalised_name(library_stem(library));
  return stem.size() > 2 && std::ranges::any_of(packages, [&](const std::string& package) {
           return contains(package, stem) || stem.starts_with(package);
         });
}

// Towards a neighbouring package that is not there.
bool has_dangling_run_path(const Subject& subject, const LoadedObject& object) {
  return std::ranges::any_of(object.run_path, [&](const PathEntry& entry) {
    return contains(entry.written, "ORIGIN") && contains(entry.written, "..") &&
           !subject.files().exists(entry.folder);
  });
}

// A copy of this machine that stands where the requirement's would, and may be what falls short.
bool is_usurper(const Subject& subject, const Lack& lack, const Request& request,
                const HostKnowledge::Required& required) {
  const Rule rule = request.taken.rule;
  if (!request.object || (rule != Rule::Cache && rule != Rule::DefaultDirectory) ||
      request.object->stage == 0)
    return false;
  const bool falls_short = std::ranges::any_of(lack.process.faults, [&](const Fault& fault) {
    return fault.version && fault.version->file == request.name && fault.effect == Effect::Fatal;
  });
  const bool is_conda = subject.knowledge.family_of(subject.path).package->manager == Package::Manager::Conda;
  if (is_toolchain_runtime(request.name) || find_system_library(request.name)) return is_conda && falls_short;
  return is_conda || is_named_after_any(request.name, required.absent) ||
         has_dangling_run_path(subject, *request.requester);
}

bool could_come_from_requirement(const Subject& subject, const std::string& name) {
  const Family& family = subject.knowledge.family_of(subject.path);
  const bool is_of_system =
      (find_system_library(name) && !is_toolchain_runtime(name)) || name.starts_with("libpython");
  if (is_part_of_c_library(name) || is_gpu_driver(name) ||
      (is_of_system && family.package->manager == Package::Manager::Pip))
    return false;
  return std::ranges::none_of(family.members, [&](const Supplier& member) {
    return library_stem(member.path) == library_stem(name);
  });
}

// For a package alone, a copy on this machine only stands in for that of an absent requirement.
bool is_stand_in(const Subject& subject, const Supplier& file) {
  return subject.knowledge.settings.judges_package && !is_toolchain_runtime(file.path) &&
         !find_system_library(base_name(file.path)) && !subject.knowledge.place_of(file.path).environment;
}

}  // namespace

bool use_earlier_imports(Subject& subject, const Lack& lack) {
  Scenario& scenario = subject.plan.scenario;
  for (const ImportStep& step : earlier_steps(subject)) {
    std::vector<std::string> names;
    for (const Supplier& file : subject.knowledge.loaded_with(step.path, scenario.program)) {
      if (is_stand_in(subject, file)) continue;
      for (const Request& request : lack.process.requests) {
        const bool is_answered_otherwise = !request.object || request.object->image != file.image;
        if (has(file.names, request.name) && is_answered_otherwise) add_once(names, request.name);
      }
    }
    if (names.empty() || is_planned(subject, step)) continue;
    subject.open_first({.name = step.path, .global = step.global});
    subject.assume(
        format("taken to be loaded already, by the import of {}: {}", step.package, list_of(names)));
    return true;
  }
  return false;
}

bool use_required_packages(Subject& subject, const Lack& lack) {
  const auto* required = lack.libraries.empty() || !subject.python ? nullptr : requirements(subject);
  if (!required) return false;
  std::map<std::string, std::vector<std::string>> supplied;
  for (const auto& [path, package] : required->libraries) {
    const std::string name(base_name(path));
    if (lack.is_missing({path, nullptr, {name}}) && !is_link_time_stub(path) &&
        subject.files().exists(path) && subject.plan.scenario.substitutes.emplace(name, path).second)
      supplied[package].push_back(name);
  }
  for (const auto& [package, names] : supplied) {
    subject.assume(
        format("taken to be loaded already, from the required package {}: {}", package, list_of(names)));
  }
  return !supplied.empty();
}

bool use_global_preloads(Subject& subject, const Lack& lack) {
  const Scenario& scenario = subject.plan.scenario;
  for (const ImportStep& step : earlier_steps(subject)) {
    if (!step.global || is_planned(subject, step)) continue;
    const Suppliers& files = subject.knowledge.loaded_with(step.path, scenario.program);
    if (std::ranges::none_of(files, [&](const Supplier& file) {
          return !is_stand_in(subject, file) && lack.supplied_by(*file.image) > 0;
        }))
      continue;
    subject.open_first({.name = step.path, .global = true});
    subject.assume(
        format("judged after {}, which {} opens with RTLD_GLOBAL", base_name(step.path), step.package));
    return true;
  }
  return false;
}

bool trust_absent_requirements(Subject& subject, const Lack& lack) {
  const auto* required = subject.knowledge.settings.judges_package ? requirements(subject) : nullptr;
  if (!required || required->absent.empty()) return false;
  bool changed = false;
  for (const Request& request : lack.process.requests) {
    if (request.kind == Request::Kind::Open || !could_come_from_requirement(subject, request.name) ||
        !(has(lack.libraries, &request) || is_usurper(subject, lack, request, *required)))
      continue;
    std::vector<std::string> suspects = required->absent;
    std::erase_if(suspects,
                  [&](const std::string& package) { return !is_named_after_any(request.name, {package}); });
    const std::string note = format("{} is taken to come from a requirement that is not here ({})",
                                    request.name, list_of(suspects.empty() ? required->absent : suspects));
    changed = subject.plan.absences.libraries.emplace(request.name, note).second || changed;
    subject.plan.scenario.substitutes[request.name] = "";
  }
  return changed;
}

}  // namespace ldwhy
