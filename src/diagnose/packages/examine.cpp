#include <set>

#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/passes.hpp"
#include "diagnose/packages/selection.hpp"
#include "knowledge/package_contents.hpp"
#include "python/modules.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// From names and clues to the files that are to be judged.
namespace ldwhy {
namespace {

// Its interpreter judges all, also what it finds in another Python's folders.
CheckSettings settings_in(const Checker& checker, const PythonEnvironment& python) {
  CheckSettings settings = checker.settings();
  if (settings.python.empty()) settings.python = python.interpreter;
  settings.judges_package = false;
  return settings;
}

Report scan_packages(const Checker& checker, const InstalledPackages& installed, const Packages& packages,
                     const ScanSettings& settings) {
  Strings paths;
  for (const Package* package : packages)
    add_native_files(checker.system().files, installed, *package, paths);
  ScanSettings of_packages = settings;
  of_packages.source = ScanSource::PurePackage;
  return paths.empty() ? Report() : scan_files(checker, packages[0]->name, paths, of_packages);
}

// They are part of the environment at `prefix`, if that is one, and lie outside it.
Report check_editable_installs(const Checker& checker, const std::string& prefix, const Strings& scanned) {
  const FileTree& files = checker.system().files;
  if (!is_environment_prefix(files, prefix)) return {};
  const InstalledPackages installed(checker.inventory(),
                                    python_of_folder(checker.system(), files.canonical(prefix)));
  Packages packages = installed.all();
  std::erase_if(packages, [&](const Package* package) {
    return std::ranges::all_of(installed.editable_homes_of(*package), [&](const std::string& home) {
      return std::ranges::any_of(
          scanned, [&](const std::string& folder) { return is_within(home, files.canonical(folder)); });
    });
  });
  if (packages.empty()) return {};
  return scan_packages(Checker(checker.inventory(), settings_in(checker, installed.python)), installed,
                       packages, {});
}

// The compiled part of a module of the standard library on Windows, or nothing.
std::string standard_module(const TargetSystem& system, const PythonEnvironment& python,
                            const std::string& name) {
  const std::string home = python.is_windows ? windows_python_of(system, python).home : "";
  if (home.empty()) return "";
  const std::string top(split(name, ".")[0]);
  // The embeddable package has no DLLs folder.
  for (const std::string& folder : {join_path(home, "DLLs"), home}) {
    for (const std::string& module : {top == "xml" ? "pyexpat" : top, '_' + top}) {
      std::string path = extension_at(system.files, python, join_path(folder, module));
      if (!path.empty()) return path;
    }
  }
  return "";
}

// What else a package has that is broken did not make this import fail.
bool is_on_the_way(const Finding& finding, const FailedImportClues& clues, const Strings& modules) {
  if (!is_error(finding)) return false;
  if (finding.cause == Cause::VersionSkew && clues.absent_module.empty())
    return clues.host.empty() || contains(normalised_name(base_name(finding.root)), clues.host) ||
           contains(normalised_name(base_name(directory_of(finding.root))), clues.host);
  return clues.host.empty() && std::ranges::any_of(finding.modules, [&](const std::string& module) {
           return std::ranges::any_of(
                      modules,
                      [&](const std::string& asked) { return (asked + '.').starts_with(module + '.'); }) &&
                  (clues.absent_module.empty() || finding.lacking == Lacking::Nothing);
         });
}

}  // namespace

Strings modules_named(const Inventory& inventory, const PythonEnvironment& python, const std::string& name) {
  const InstalledPackages installed(inventory, python);
  const Package* package = installed.find(name);
  if (!package || !path_of_module(inventory.system.files, python, name).empty()) return {name};
  Strings modules;
  for (const std::string& top : installed.tops_of(*package)) {
    const std::string module(split(base_name(top), ".")[0]);
    if (module == name) return {name};
    if (!module.starts_with('_') && !matches_any_glob("test tests docs examples benchmarks", module))
      add_once(modules, module);
  }
  return modules.empty() ? Strings{name} : modules;
}

std::string main_file_of(const Checker& checker, const PythonEnvironment& python, const std::string& name) {
  const FileTree& files = checker.system().files;
  for (const std::string& module : modules_named(checker.inventory(), python, name)) {
    std::string path = path_of_module(files, python, module);
    if (path.empty()) continue;
    if (!files.is_directory(path)) return path;
    const auto& steps = checker.knowledge().imports.steps_around(python, join_path(path, "__init__.py"));
    const auto merit = [&](const ImportStep& step) {
      return std::pair(is_within(step.path, path), step.is_module);
    };
    if (const auto best = std::ranges::max_element(steps, {}, merit);
        best != steps.end() && is_within(best->path, path))
      return best->path;
    if (const FolderIndex* index = checker.inventory().index(path, FolderIndex::kWholeTree);
        !index->libraries.empty())
      return index->libraries[0];
  }
  const InstalledPackages installed(checker.inventory(), python);
  const Package* package = installed.find(name);
  return !package || installed.libraries_of(*package).empty() ? "" : installed.libraries_of(*package)[0];
}

Report check_with_packages(const Checker& checker, const Strings& paths, const ScanSettings& settings,
                           ReviewScope scope) {
  const FileTree& files = checker.system().files;
  for (const std::string& typed : paths) {
    if (files.is_directory(files.from_user_path(typed))) scope.folders.push_back(files.from_user_path(typed));
  }
  Report report = check_paths(checker, paths, settings);
  for (const std::string& folder : scope.folders)
    absorb(report, check_editable_installs(checker, folder, scope.folders));
  review_packages(checker, report, scope);
  return report;
}

Report check_environment(const Checker& checker, const PythonEnvironment& python,
                         const ScanSettings& settings, const ReviewScope& scope) {
  const FileTree& files = checker.system().files;
  const Checker judge(checker.inventory(), settings_in(checker, python));
  Report report = check_with_packages(judge, folders_of(files, python), settings, scope);
  if (!python.is_windows || python.kind != PythonEnvironment::Kind::Venv) return report;
  // A venv imports the compiled modules of its base's standard library. Those that load are not its concern.
  const std::string home = windows_python_of(checker.system(), python).home;
  if (home.empty() || !files.is_directory(join_path(home, "DLLs"))) return report;
  Report base = check_with_packages(judge, {files.to_user_path(join_path(home, "DLLs"))}, settings, {});
  std::erase_if(base.targets, [](const Target& target) { return !has_error(target.findings); });
  absorb(report, std::move(base));
  return report;
}

Report check_installed(const Checker& checker, const PythonEnvironment& python, const Strings& names,
                       const ScanSettings& settings) {
  ReviewScope scope{.minds_working_folder = !checker.system().settings.is_elsewhere};
  if (names.empty()) return check_environment(checker, python, settings, scope);
  const Checker judge(checker.inventory(), settings_in(checker, python));
  const InstalledPackages installed(checker.inventory(), python);
  Strings standard;
  Strings others;
  for (const std::string& name : names) {
    const std::string path = installed.find(name) ? "" : standard_module(checker.system(), python, name);
    if (path.empty()) {
      others.push_back(name);
    } else {
      standard.push_back(checker.system().files.to_user_path(path));
    }
  }
  Selection selection = select_installed(checker.system().files, installed, others);
  append(selection.paths, standard);
  for (const Package* package : selection.named) scope.packages.push_back(*package);
  Report report = scan_packages(judge, installed, selection.packages, settings);
  absorb(report, check_paths(judge, selection.paths, settings));
  append(report.problems, selection.problems);
  review_packages(judge, report, scope);
  return report;
}

std::vector<Target> examine_import(const Checker& checker, const PythonEnvironment& python,
                                   const FailedImportClues& clues) {
  if (python.interpreter.empty()) return {};
  const Checker judge(checker.inventory(), settings_in(checker, python));
  const FileTree& files = checker.system().files;
  const InstalledPackages installed(checker.inventory(), python);
  Strings modules = clues.modules;
  if (!clues.absent_module.empty()) modules.push_back(clues.absent_module);
  for (const std::string& frame : clues.absent_module.empty() ? clues.frames : Strings()) {
    if (const std::string root = import_root_of(files, frame); !root.empty())
      add_once(modules, module_at(root, files.canonical(frame)));
  }
  Packages packages;
  for (const std::string& module : modules) {
    for (const Package* package : installed.with_module(split(module, ".")[0])) add_once(packages, package);
  }
  ReviewScope scope{.minds_working_folder = clues.frames.empty(), .clues = &clues};
  for (const Package* package : packages) scope.packages.push_back(*package);
  Report report = scan_packages(judge, installed, packages, {});
  review_packages(judge, report, scope);
  std::set<std::pair<Cause, std::string>> seen;
  for (Target& target : report.targets) {
    std::erase_if(target.findings, [&](const Finding& finding) {
      return !is_on_the_way(finding, clues, modules) || !seen.emplace(finding.cause, finding.root).second;
    });
  }
  std::erase_if(report.targets, [](const Target& target) { return target.findings.empty(); });
  return std::move(report.targets);
}

Findings find_hollow_modules(const Checker& checker, const PythonEnvironment& python,
                             const Strings& modules) {
  const FileTree& files = checker.system().files;
  Strings hollow;
  for (const std::string& module : modules) {
    const std::string top(split(module, ".")[0]);
    const std::string path = path_of_module(files, python, top);
    if (files.is_directory(path) && !files.exists(join_path(path, "__init__.py"))) hollow.push_back(top);
  }
  if (hollow.empty()) return {};
  const ReviewScope scope;
  Review review(checker, python, scope);
  for (const std::string& top : hollow) append(review.examined, review.installed.with_module(top));
  find_lost_files(review);
  Findings findings;
  for (const Target& target : review.added) {
    if (has_error(target.findings)) append(findings, target.findings);
  }
  return findings;
}

}  // namespace ldwhy
