#include <set>

#include "commands/matrix/matrix.hpp"
#include "diagnose/causes/causes.hpp"
#include "findings/facts/hosts.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/system_libraries.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/windows_system.hpp"
#include "python/modules.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

Strings with_tree(Strings trees, const std::string& folder) {
  trees.insert(trees.begin(), folder);
  return trees;
}

bool lacks_python(const Process& process) {
  return std::ranges::any_of(process.faults, [](const Fault& fault) {
    if (fault.kind == FaultKind::Library)
      return is_dll_name(fault.request->name) && lowercase(fault.request->name).starts_with("python") &&
             comes_with_python(fault.request->name);
    return fault.kind == FaultKind::MissingSymbol && fault.effect != Effect::Silent &&
           is_python_api(fault.symbol.text);
  });
}

}  // namespace

std::string library_key(std::string_view file_name) {
  return is_dll_name(file_name) ? lowercase(file_name) : std::string(file_name);
}

Install::Install(const Checker& judge, std::string typed_name, const std::string& folder)
    : name(std::move(typed_name)),
      inventory(judge.system(), with_tree(judge.inventory().search_trees, folder)),
      checker(inventory, judge.settings()),
      folder_(judge.system().files.canonical(folder)) {
  const TargetSystem& system = checker.system();
  if (!system.files.is_directory(folder_))
    throw UsageError(format("--against {}: not a prefix, a site-packages folder or a wheel", name));
  python_ = python_of_folder(system, folder_);
  if (python_.is_windows && !python_.interpreter.empty()) {
    for (const std::string& site : python_.site_folders) {
      if (site != python_.user_site) add_libraries(site, FolderIndex::kWholeTree);
    }
    for (const char* below : {"Library/bin", "DLLs"}) add_libraries(join_path(folder_, below), 0);
  } else if (system.files.is_directory(join_path(folder_, "lib")) ||
             system.files.is_directory(join_path(folder_, "lib64"))) {
    for (const char* below : {"lib", "lib64"}) add_libraries(join_path(folder_, below), 0);
    for (const std::string& site : python_.site_folders) {
      if (site != python_.user_site) add_libraries(site, FolderIndex::kWholeTree);
    }
    for (const char* below : {"lib", "lib64"}) add_libraries(join_path(folder_, below), 2);
  } else {
    add_libraries(folder_, FolderIndex::kWholeTree);
  }
  if (libraries_.empty()) throw UsageError(format("--against {}: it holds no shared library", name));
}

void Install::add_libraries(const std::string& folder, size_t depth) {
  const FolderIndex* index = checker.inventory().index(folder, depth);
  if (!index) return;
  for (const std::string& path : index->libraries) {
    // On Windows one package's copy of the compiler's runtime is no other's.
    if (!is_part_of_c_library(path) && !is_link_time_stub(path) &&
        !(is_dll_name(path) && is_of_redistributable(path)))
      add_once(libraries_[library_key(base_name(path))], path);
  }
}

bool Install::has_whole_of(std::string_view file_name) const {
  const std::string stem = library_stem(file_name);
  return std::ranges::any_of(
      libraries_, [&](const auto& entry) { return stem.starts_with(library_stem(entry.first) + '_'); });
}

// Of several files with one name, the one that lies beside most of what the plugin needs.
std::map<std::string, std::string, std::less<>> Install::answers_for(const Binary& plugin) const {
  std::map<std::string_view, int> merits;
  for (const std::string_view need : plugin.needs()) {
    if (const auto found = libraries_.find(library_key(need)); found != libraries_.end()) {
      for (const std::string& path : found->second) ++merits[directory_of(path)];
    }
  }
  std::map<std::string, std::string, std::less<>> answers;
  for (const auto& [file_name, paths] : libraries_)
    answers[file_name] = *std::ranges::max_element(
        paths, {}, [&](const std::string& path) { return merits[directory_of(path)]; });
  return answers;
}

Strings Install::python_releases() const {
  if (!python_.interpreter.empty()) return python_.version.empty() ? Strings() : Strings{python_.release()};
  Strings releases;
  for (const auto& entry : libraries_) {
    if (std::string release = ModuleFile(entry.first).release(); !release.empty())
      add_once(releases, release);
  }
  return releases;
}

bool Install::takes_twin_of(const std::string& plugin, const Strings& own_files) const {
  if (!python_.interpreter.empty())
    return fit_of_module(checker.system(), python_, plugin) == ModuleFit::PrefersTwin;
  const Strings releases = python_releases();
  const auto suits = [&](const std::string& path) { return has(releases, ModuleFile(path).release()); };
  const std::string stem = join_path(directory_of(plugin), ModuleFile(plugin).module) + '.';
  return !suits(plugin) && std::ranges::any_of(own_files, [&](const std::string& path) {
    return path.starts_with(stem) && suits(path);
  });
}

void Install::choose_host(const std::string& plugin, Plan& plan) const {
  const TargetSystem& system = checker.system();
  if (!plan.scenario.program.empty()) return;
  if (python_.interpreter.empty()) {
    const ModuleFile file(plugin);
    const bool is_tagged = !file.release().empty() &&
                           has_init_function(system.open_named(plugin), imported_name(system.files, plugin));
    const Strings versions = python_releases();
    if (is_tagged && !versions.empty() && !has(versions, file.release())) {
      plan.findings.push_back({.cause = Cause::PythonMismatch,
                               .message = fact::pythons_differ(plugin, file.release(), name, versions),
                               .object = system.files.to_user_path(plugin),
                               .remedies = {remedy::take_host_for_python(file.release())},
                               .root = plugin + ' ' + name});
    }
    plan.absences.interpreter = lacks_python(*simulate(system, plan.scenario));
    if (plan.absences.interpreter) plan.assumptions.push_back(fact::python_is_trusted(name));
    return;
  }
  const ModuleFit fit = fit_of_module(system, python_, plugin);
  if (fit == ModuleFit::Imports) {
    plan.scenario.program =
        python_.is_windows ? windows_python_of(system, python_).program : python_.interpreter;
    return;
  }
  plan.findings.push_back(
      fit == ModuleFit::Crashes
          ? built_for_gil(inventory, plugin, python_)
          : wrong_python_tag(inventory, plugin, python_, extension_suffixes(system, python_)[0]));
  plan.findings.back().root += ' ' + python_.release();
  plan.absences.interpreter = true;
}

// What the plugin's package does for itself is as in a check. What that would take from elsewhere is not.
void Install::add_own_preloads(const std::string& plugin, const Strings& own_files, Plan& plan) const {
  const FileTree& files = checker.system().files;
  const auto is_own = [&](const std::string& path) {
    return !path.empty() && has(own_files, files.canonical(path));
  };
  const Scenario alone = checker.plan_for(plugin, Depth::Scan).scenario;
  std::vector<Opening>& openings = plan.scenario.openings;
  for (const Opening& opening : std::span(alone.openings).first(alone.openings.size() - 1)) {
    if (is_own(opening.name)) openings.insert(openings.end() - 1, opening);
  }
  std::ranges::copy_if(alone.openings.back().companions, std::back_inserter(openings.back().companions),
                       is_own);
  for (const auto& [library, path] : alone.substitutes) {
    if (is_own(path)) plan.scenario.substitutes.emplace(library, path);
  }
}

void Install::add_global_preloads(const Strings& framework, Plan& plan) const {
  const auto add = [](Scenario& scenario, const ImportStep& step) {
    std::vector<Opening>& openings = scenario.openings;
    if (!has(openings, step.path, &Opening::name))
      openings.insert(openings.end() - 1, {.name = step.path, .global = true});
  };
  const PythonImports& imports = checker.knowledge().imports;
  std::vector<ImportStep> doubtful;
  for (const std::string& library : framework) {
    for (const ImportStep& step : imports.steps_around(python_, library)) {
      if (!step.global) continue;
      if (imports.is_certain(step, python_, library)) {
        add(plan.scenario, step);
      } else {
        doubtful.push_back(step);
      }
    }
  }
  const auto loads = [&](const Scenario& scenario) {
    return simulate(checker.system(), scenario)->verdict() == Verdict::Loads;
  };
  if (doubtful.empty() || loads(plan.scenario)) return;
  Scenario hopeful = plan.scenario;
  for (const ImportStep& step : doubtful) add(hopeful, step);
  if (loads(hopeful)) refuse_doubtful_step(checker.system().files, hopeful.openings.back().name, doubtful[0]);
}

// A package adds its own folders. Without an interpreter, what any has is taken on trust.
void Install::complete_for_windows(const Strings& own_files, Plan& plan) const {
  const TargetSystem& system = checker.system();
  plan.scenario.dll_directories = checker.settings().dll_directories;
  if (!python_.interpreter.empty())
    append(plan.scenario.dll_directories, windows_python_of(system, python_).dll_folders);
  for (const std::string& path : own_files)
    add_once(plan.scenario.openings.back().added_folders, directory_of(path));
  const auto process = simulate(system, plan.scenario);
  for (const Request& request : process->requests) {
    if (request.object) continue;
    if (plan.scenario.program.empty() && comes_with_python(request.name) &&
        (python_.is_windows || plan.absences.interpreter)) {
      plan.absences.libraries.emplace(request.name, fact::comes_with_interpreter(request.name));
    } else if (!is_windows_machine(system) && is_of_redistributable(request.name)) {
      plan.absences.libraries.emplace(request.name, fact::redistributable_is_trusted());
    }
  }
}

// With the machine, or with a requirement. Of files that belong to no package, too little is known.
bool Install::may_come_later(const std::string& library, const std::string& user) const {
  const bool is_unrecorded = inventory.owners.in_environment(user).empty() && python_.interpreter.empty();
  if (is_unrecorded || is_gpu_driver(library) || is_common_system_library(library) ||
      brings_library(true, "cuda-toolkit", library))
    return true;
  const auto run_path = checker.system().open_named(user).search_folders();
  for (const Package& owner : inventory.owners.in_environment(user)) {
    for (const std::string& absent : checker.knowledge().required_by(owner, python_, user).absent) {
      const auto leads_there = [&](std::string_view entry) { return leads_into_package(entry, absent); };
      if (brings_library(owner.is_wheel(), absent, library) ||
          (is_named_after_library(absent, library) && std::ranges::any_of(run_path, leads_there)))
        return true;
    }
  }
  return false;
}

// What the framework lacks itself, such as a GPU driver or a wheel that it requires, is no fault of the
// plugin's.
void Install::excuse_own_needs(const Strings& framework, Plan& plan) const {
  const TargetSystem& system = checker.system();
  std::set<std::string_view> folders;
  for (const std::string& library : framework) folders.insert(directory_of(library));
  const auto is_needed_there = [&](const std::string& missing) {
    return std::ranges::any_of(plan.scenario.substitutes, [&](const auto& answer) {
      const Binary* binary =
          folders.contains(directory_of(answer.second)) ? system.open(answer.second).or_empty() : nullptr;
      return binary && binary->depends_on(missing) && may_come_later(missing, answer.second);
    });
  };
  plan.absences.are_needs_of_host = true;
  const auto process = simulate(system, plan.scenario);
  for (const Fault& fault : process->faults) {
    if (fault.kind != FaultKind::Library || !fault.request->rejected.empty()) continue;
    const std::string& missing = fault.request->name;
    const LoadedObject* user = fault.request->requester;
    const bool is_own_need = user != process->target && is_within(user->path, folder_);
    if ((is_own_need && may_come_later(missing, user->path)) || is_needed_there(missing))
      plan.absences.libraries.emplace(missing, fact::host_needs_itself(name, missing));
  }
}

Plan Install::plan_for(const std::string& plugin, const Strings& own_files) const {
  const Binary& binary = checker.system().open_named(plugin);
  Plan plan{{.program = checker.settings().host, .openings = checker.settings().earlier_openings}};
  plan.scenario.openings.push_back({has_slash(plugin) ? plugin : "./" + plugin});
  if (!binary.is_dynamic()) return plan;
  plan.scenario.substitutes = answers_for(binary);
  // The install may hold another release of the plugin itself.
  for (const std::string& path : own_files) plan.scenario.substitutes.erase(library_key(base_name(path)));
  Strings framework;
  std::vector<const Binary*> users{&binary};
  for (size_t i = 0; i < users.size(); ++i) {
    for (const std::string_view need : users[i]->needs()) {
      const auto answer = plan.scenario.substitutes.find(library_key(need));
      if (answer != plan.scenario.substitutes.end() && !is_toolchain_runtime(need))
        add_once(framework, answer->second);
      const auto own = std::ranges::find(own_files, need, base_name);
      if (own != own_files.end()) add_once(users, &checker.system().open_named(*own));
    }
  }
  choose_host(plugin, plan);
  if (binary.is_for_windows()) {
    complete_for_windows(own_files, plan);
    excuse_own_needs(framework, plan);
    return plan;
  }

  if (simulate(checker.system(), plan.scenario)->verdict() == Verdict::Loads) return plan;
  add_global_preloads(framework, plan);
  if (!own_files.empty()) add_own_preloads(plugin, own_files, plan);
  excuse_own_needs(framework, plan);
  return plan;
}

}  // namespace ldwhy
