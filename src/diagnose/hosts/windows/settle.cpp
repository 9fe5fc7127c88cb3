#include "diagnose/causes/causes.hpp"
#include "diagnose/gpu/driver_libraries.hpp"
#include "diagnose/hosts/windows/import_plan.hpp"
#include "diagnose/hosts/windows/plugin_host.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "os/own_windows.hpp"
#include "python/modules.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Which Python a Windows file is for, and by which way that comes to load it.
namespace ldwhy {
namespace {

using Event = ImportEvent::Kind;

bool is_for_python(const Subject& subject) {
  const auto is_of_python = [](std::string_view need) { return matches_glob("python3*.dll", dll_key(need)); };
  return subject.knowledge.named_python || subject.place().environment || subject.is_extension() ||
         std::ranges::any_of(subject.binary.needs(), is_of_python);
}

// One in its own environment, or else the nearest that the user has. It may have no interpreter.
PythonEnvironment find_python(const Subject& subject) {
  const HostKnowledge& knowledge = subject.knowledge;
  if (knowledge.named_python) return *knowledge.named_python;
  PythonEnvironment own = subject.place().environment.value_or(PythonEnvironment());
  if (own.is_windows && !own.interpreter.empty()) return own;
  own.is_windows = true;
  own.interpreter.clear();
  if (own.version.empty()) own.version = ModuleFile(subject.path).version();
  if (knowledge.settings.judges_package) return own;
  // An activated one is what the user will import the file in, whichever Python it was built for.
  const auto& first = knowledge.active_python_for_windows("");
  if (first && is_activated(knowledge.system, *first)) return *first;
  const auto& active = knowledge.active_python_for_windows(own.version);
  return active && knowledge.system.open_named(active->interpreter).fits_with(subject.binary) ? *active : own;
}

// Absent if neither the file nor one that is opened before it has to do with Python.
std::optional<PythonEnvironment> python_for(const Subject& subject) {
  if (is_for_python(subject)) return find_python(subject);
  for (const Opening& opening : subject.knowledge.settings.earlier_openings) {
    if (!has_slash(opening.name)) continue;
    const Subject earlier{subject.knowledge, opening.name, subject.knowledge.system.open_named(opening.name),
                          subject.depth, subject.plan};
    if (is_for_python(earlier)) return find_python(earlier);
  }
  return std::nullopt;
}

void choose_program(const Subject& subject) {
  const TargetSystem& system = subject.knowledge.system;
  const PythonEnvironment& python = *subject.python;
  const WindowsPython process = windows_python_of(system, python);
  Scenario& scenario = subject.plan.scenario;
  append(scenario.dll_directories, process.dll_folders);
  scenario.openings = {scenario.openings.back()};
  if (subject.is_extension()) scenario.openings[0].search = process.search_for_modules;
  if (!python.interpreter.empty() && process.program.empty()) {
    if (kRunsOnWindows && !system.settings.is_elsewhere) {
      throw UsageError(
          format("{}: not examined: the Python that its pyvenv.cfg names as home is gone; make "
                 "the environment again",
                 system.files.to_user_path(python.prefix)));
    }
    subject.assume(fact::venv_has_no_home(system.files.shown(python.interpreter)));
  }
  if ((!python.interpreter.empty() && !check_tag(subject)) || process.program.empty()) {
    subject.plan.absences.interpreter = true;
    return;
  }
  scenario.program = process.program;
  subject.assume(fact::judged_in_interpreter(system.files.shown(python.interpreter)));
}

// Source: _PyImport_FindSharedFuncptrWindows, which looks once the module is loaded.
void check_python_dll(const Subject& subject, const Process& process) {
  const PythonEnvironment& python = *subject.python;
  const LoadedObject* module = process.target;
  if (python.interpreter.empty() || python.version.empty() || !module || !subject.is_extension() ||
      fit_of_module(subject.knowledge.system, python, subject.path) != ModuleFit::Imports)
    return;
  for (const Request* request : module->requests) {
    const std::string version = python_version_of_dll(request->name);
    const bool is_there = request->object || subject.plan.absences.libraries.contains(request->name);
    if (is_there && !version.empty() && version != python.version)
      return subject.plan.findings.push_back(
          wrong_python_dll(subject.knowledge.inventory, subject.path, python, request->name));
  }
}

class RouteSearch {
 public:
  explicit RouteSearch(const Subject& subject) : subject_(subject), knowledge_(subject.knowledge) {
    for (const Opening& opening : knowledge_.settings.earlier_openings) orders_.push_back({opening.name});
    orders_.push_back({.path = subject.path, .only_its_packages = true});
    best_ = attempt(orders_, point_);
  }

  TriedPlan finish() && {
    if (!point_.event() && (best_.fails() || !subject_.is_extension())) use_loading_source();
    if (!point_.event()) use_host_package();
    if (!best_.missing().empty()) weigh_doubts();
    return std::move(best_);
  }

 private:
  // The first way that works, or else the first.
  TriedPlan attempt(const std::vector<ImportOrder>& orders, LoadPoint& taken) const {
    const auto points = load_points(subject_, knowledge_.imports.on_windows.trace(*subject_.python, orders));
    TriedPlan first = plan_at(subject_, taken = points[0]);
    for (size_t i = 1; i < points.size() && first.fails(); ++i) {
      if (TriedPlan next = plan_at(subject_, points[i]); !next.fails()) {
        taken = points[i];
        return next;
      }
    }
    return first;
  }

  // A module that the package's import does not reach, or one of its functions, may load the file.
  void use_loading_source() {
    constexpr size_t kMostSources = 8;
    const LoadGoal goal{subject_.path, subject_.is_extension()};
    size_t tries = 0;
    for (const std::string& source : knowledge_.imports.sources_around(subject_.path, !goal.is_extension)) {
      if (!may_load(subject_.files().read(source).or_empty().bytes, goal)) continue;
      if (++tries > kMostSources) return;
      std::vector<ImportOrder> orders = orders_;
      orders.push_back({.path = source, .calls_functions = true});
      LoadPoint point;
      TriedPlan tried = attempt(orders, point);
      if (!point.event() || (point_.event() && tried.fails())) continue;
      best_ = std::move(tried);
      point_ = point;
      if (!best_.fails()) return;
    }
  }

  Strings copies_in_packages(const std::string& name) const {
    Strings copies;
    for (const std::string& folder : subject_.python->module_folders()) {
      const FolderIndex* index = knowledge_.inventory.index(folder, FolderIndex::kWholeTree);
      if (!index) continue;
      std::ranges::copy_if(index->libraries, std::back_inserter(copies), [&](const std::string& path) {
        return base_name(path).size() == name.size() && dll_key(base_name(path)) == dll_key(name);
      });
    }
    return copies;
  }

  // torch for torch/lib/c10.dll, and numpy for what lies in numpy.libs.
  std::string package_holding(const std::string& path) const {
    const std::string root = import_root_of(subject_.files(), path);
    const std::string real = join_path(subject_.files().real_folder_of(path), base_name(path));
    return root.empty() ? "" : std::string(split(base_name(top_entry(root, real)), ".")[0]);
  }

  bool is_host(const std::string& copy) const {
    if (is_language_runtime(base_name(copy)) || package_holding(copy) == package_holding(subject_.path))
      return false;
    if (const RequiredPackages* required = subject_.requirements())
      return has(required->graph.libraries_for(required->package), copy,
                 [](const auto& library) { return library.first; });
    return brings_library(true, package_holding(copy), base_name(copy));
  }

  // An extension of a framework is imported after the framework.
  void use_host_package() {
    for (bool has_helped = true; has_helped;) {
      has_helped = false;
      const auto missing = best_.missing();
      for (size_t i = 0; i < missing.size() && !has_helped; ++i) {
        const std::string name = missing[i]->name;
        for (const std::string& copy : copies_in_packages(name)) {
          if (has_helped || !is_host(copy) || has(orders_, copy, &ImportOrder::path)) continue;
          std::vector<ImportOrder> orders = orders_;
          orders.insert(orders.end() - 1, {.path = copy, .only_its_packages = true});
          LoadPoint point;
          TriedPlan tried = attempt(orders, point);
          if (has(tried.missing(), name, &Request::name)) continue;
          hosts_.push_back(fact::judged_after_import(package_holding(copy), name));
          append(tried.plan.assumptions, hosts_);
          best_ = std::move(tried);
          point_ = point;
          orders_ = std::move(orders);
          has_helped = true;
        }
      }
    }
  }

  [[noreturn]] void refuse(const std::string& library, const ImportEvent& event,
                           std::string_view deed) const {
    const FileTree& files = subject_.files();
    throw UsageError(
        format("{}: not examined in full: it needs {}, and {} {} that ldwhy cannot work out; "
               "ldwhy import shows what happens, and --dll-directory names a folder",
               files.to_user_path(subject_.path), library, files.shown(event.source), deed));
  }

  // What cannot be worked out neither clears the file nor is held against it for certain.
  void weigh_doubts() {
    const std::span earlier = std::span(point_.trace->events).first(point_.position);
    const auto missing = best_.missing();
    if (std::ranges::any_of(earlier, [](const ImportEvent& event) { return event.branch != 0; })) {
      const TriedPlan hoped = plan_at(subject_, {point_.trace, point_.position, true});
      for (const Request* request : hoped.missing().empty() ? missing : std::vector<const Request*>()) {
        const LoadedObject* answer = hoped.process->find_by_name(dll_key(request->name));
        const auto cause = std::ranges::find_if(earlier, [&](const ImportEvent& event) {
          return answer && (event.path == answer->origin || event.path == answer->path);
        });
        refuse(request->name, cause == earlier.end() ? earlier.back() : *cause,
               "provides it only under a condition");
      }
    }
    const std::string own = package_holding(subject_.path);
    for (const ImportEvent& event : earlier) {
      const bool is_folder = event.kind == Event::AddsUnknownFolder;
      if (!is_folder && (event.kind != Event::OpensUnknownLibrary || !event.path.empty())) continue;
      for (const Request* request : missing) {
        for (const std::string& copy : copies_in_packages(request->name)) {
          const bool may_mean_any = is_folder && event.package == own && !is_language_runtime(request->name);
          if (may_mean_any || package_holding(copy) == event.package)
            refuse(request->name, event, is_folder ? "adds a folder" : "opens a library by a name");
        }
      }
      if (is_folder)
        add_once(best_.plan.assumptions, fact::adds_unknown_folder(subject_.files().shown(event.source)));
    }
  }

  const Subject& subject_;
  const HostKnowledge& knowledge_;
  std::vector<ImportOrder> orders_;
  Facts hosts_;
  LoadPoint point_;
  TriedPlan best_;
};

// A program finds DLLs on PATH, which activating its environment extends.
bool use_activation(const Subject& subject, TriedPlan& tried) {
  const auto& environment = subject.place().environment;
  if (!environment) return false;
  const TargetSystem& system = subject.knowledge.system;
  Strings names;
  for (const Request* request : tried.missing()) {
    for (const std::string& folder : activated_folders(system, *environment)) {
      const std::string path = find_ignoring_case(system.files, join_path(folder, request->name));
      if (!path.empty() && tried.plan.scenario.substitutes.emplace(request->name, path).second)
        names.push_back(request->name);
    }
  }
  if (!names.empty()) tried.plan.assumptions.push_back(fact::judged_as_activated(names));
  return !names.empty();
}

TriedPlan plan_without_imports(const Subject& subject) {
  TriedPlan tried{subject.plan, nullptr};
  const bool is_program = tried.plan.scenario.judges_program;
  do {
    tried.process = simulate(subject.knowledge.system, tried.plan.scenario);
    trust_named_driver(*tried.process, tried.plan);
  } while (is_program ? use_activation(subject, tried) || trust_absent_dlls(subject, tried)
                      : use_program_nearby(subject, tried));
  return tried;
}

}  // namespace

std::unique_ptr<Process> settle_windows_host(Subject& subject) {
  const auto python = subject.plan.scenario.judges_program ? std::nullopt : python_for(subject);
  if (python && !python->is_windows) subject.plan.scenario.program = python->interpreter;
  subject.python = python && python->is_windows ? &*python : nullptr;
  if (subject.python) choose_program(subject);
  TriedPlan tried = subject.python ? RouteSearch(subject).finish() : plan_without_imports(subject);
  subject.plan = tried.plan;
  if (subject.python && tried.process->target) {
    check_python_dll(subject, *tried.process);
    check_module_name(subject);
  }
  subject.python = nullptr;
  return std::move(tried.process);
}

void check_module_in_host(const HostKnowledge& knowledge, const std::string& path, const Process& process,
                          Plan& plan) {
  for (const Request* request : process.program().requests) {
    if (!request->object || python_version_of_dll(request->name).empty()) continue;
    const PythonEnvironment python{.interpreter = process.program().path,
                                   .version = python_version_of_dll(request->name),
                                   .is_windows = true};
    return check_python_dll({knowledge, path, knowledge.system.open_named(path), Depth::Full, plan, &python},
                            process);
  }
}

void doubt_missing_dlls(const Plan& plan, Findings& findings) {
  const auto doubt = std::ranges::find_if(
      plan.assumptions, [](const Fact& note) { return note.is(fact::adds_unknown_folder); });
  if (doubt == plan.assumptions.end()) return;
  for (Finding& finding : findings) {
    if (finding.lacking == Lacking::Library) finding.confidence = Confidence::Likely;
  }
}

}  // namespace ldwhy
