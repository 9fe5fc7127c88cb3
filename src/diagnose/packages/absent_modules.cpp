#include "diagnose/packages/passes.hpp"
#include "loader/windows/paths.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Why Python finds no file for a compiled module.
namespace ldwhy {
namespace {

// Any file that Python would take for the module at `stem`, whatever its tag.
bool has_module(const Review& review, const std::string& stem) {
  return review.files.is_directory(stem) ||
         std::ranges::any_of(review.system.files.entries(std::string(directory_of(stem))).or_empty(),
                             [&](const DirectoryEntry& entry) {
                               return ModuleFile(entry.name).module == base_name(stem) &&
                                      matches_any_glob(review.installed.python.is_windows ? "*.pyd *.py *.pyc"
                                                                                          : "*.so *.py *.pyc",
                                                       entry.name);
                             });
}

// The folders that Python looks in before the installed packages.
Strings earlier_folders(const Review& review) {
  Strings folders;
  const FailedImportClues* clues = review.scope.clues;
  for (const std::string& frame : clues ? clues->frames : Strings())
    add_once(folders, import_root_of(review.files, frame));
  const bool is_safe = !review.system.settings.variables.get("PYTHONSAFEPATH").empty();
  if (review.scope.minds_working_folder && !is_safe) add_once(folders, review.root("."));
  for (const std::string& folder : review.installed.python.module_folders()) {
    if (has(review.installed.python.site_folders, folder)) break;
    add_once(folders, folder);
  }
  std::erase_if(folders, [&](const std::string& folder) {
    return folder.empty() || has(review.installed.python.site_folders, folder);
  });
  return folders;
}

// Nothing if no entry of PYTHONPATH is `path`, or with `may_hold` above it.
std::optional<Remedy> off_python_path(const Review& review, const std::string& path, bool may_hold) {
  const bool is_windows = review.installed.python.is_windows;
  const auto entries = tokens(review.system.settings.variables.get("PYTHONPATH"), is_windows ? ";" : ":");
  Strings others;
  std::string folder;
  for (const std::string_view entry : entries) {
    const std::string real =
        review.root(is_windows ? from_windows_path(review.system, entry) : std::string(entry));
    const bool is_it = may_hold ? is_within(review.root(path), real) : review.root(path) == real;
    if (is_it) folder = entry;
    if (!is_it) others.emplace_back(entry);
  }
  if (folder.empty()) return std::nullopt;
  // cmd and PowerShell have no way in common to set a variable.
  if (is_windows) return remedy::take_off_python_path(folder);
  return remedy::take_off_python_path(folder).run(
      others.empty() ? "unset PYTHONPATH" : "export PYTHONPATH=" + shell_quoted(join(others, ":")));
}

// The top of the source tree that holds a package's folder, or nothing.
std::string project_of(const Review& review, const std::string& folder) {
  for (const std::string_view above : {directory_of(folder), directory_of(directory_of(folder))}) {
    for (const char* name : {"setup.py", "pyproject.toml"}) {
      if (review.files.exists(join_path(above, name))) return std::string(above);
    }
  }
  return "";
}

void add_building(const Review& review, const std::string& folder, Finding& finding) {
  if (const std::string project = project_of(review, folder); !project.empty())
    finding.add(remedy::build_in_place(review.shown(project))
                    .run(PackageTool(review.system, review.installed.python).install({"-e", project})));
}

void report_hiding(Review& review, const Package& package, const std::string& top,
                   const std::string& folder) {
  const std::string rival = join_path(folder, base_name(top));
  const Strings& libraries = review.installed.libraries_of(package);
  const auto lacking = std::ranges::find_if(libraries, [&](const std::string& path) {
    if (!is_within(path, top)) return false;
    const std::string there = join_path(rival, relative_path(top, path));
    return !review.files.exists(there) &&
           !has_module(review, join_path(directory_of(there), ModuleFile(there).module));
  });
  if (lacking == libraries.end()) return;
  const bool is_asked = has(review.scope.packages, package);
  Finding& finding = review.add(&package, Cause::WrongCopy,
                                fact::is_hidden_by(review.shown(rival), package, base_name(*lacking)),
                                is_asked ? Severity::Error : Severity::Warning, rival);
  if (is_asked) finding.modules = {std::string(base_name(top))};
  finding.add(fact::has_no_compiled_parts(review.shown(rival), review.shown(top)));
  finding.add(off_python_path(review, folder, false).value_or(remedy::leave_checkout(review.shown(folder))));
  add_building(review, rival, finding);
}

// As after an upgrade of the interpreter, or with `pip` being another's.
bool report_other_python(Review& review, const std::string& top) {
  const PythonEnvironment& python = review.installed.python;
  for (const std::string& lib : {join_path(python.prefix, "lib"),
                                 join_path(review.system.settings.variables.get("HOME"), ".local/lib")}) {
    for (const DirectoryEntry& entry : review.system.files.entries(lib).or_empty()) {
      const std::string version = python_version_in(entry.name);
      const std::string site = format("{}/{}/site-packages", lib, entry.name);
      if (version.empty() || version == python.version || entry.kind != FileKind::Directory ||
          !has_module(review, join_path(site, top)))
        continue;
      const InstalledPackages there(review.inventory, {.site_folders = {site}});
      const auto owners = there.with_module(top);
      if (owners.empty()) continue;
      const Package& package = *owners[0];
      Finding& finding = review.add(&package, Cause::PythonMismatch,
                                    fact::is_for_other_interpreter(package, version, python.version),
                                    Severity::Error, join_path(site, top));
      finding.modules = {top};
      finding.add(fact::lies_in(review.shown(site)));
      finding.add(remedy::install_for_this_python(package).run(
          PackageTool(review.system, python).install({package.name})));
      return true;
    }
  }
  return false;
}

void report_never_built(Review& review, const std::string& module, const std::string& top,
                        const std::string& stem) {
  const std::string folder(directory_of(stem));
  const Package* owner = review.owner_of(join_path(top, "__init__.py"));
  Finding& finding = review.add(owner, Cause::NotInstalled,
                                fact::was_never_built(module, review.shown(folder)), Severity::Error, top);
  finding.root = stem;
  finding.modules = {module};
  for (const char* ending : {".pyx", ".pyi", ".cpp", ".c"}) {
    if (review.files.exists(stem + ending)) finding.add(fact::has_only_source(stem + ending));
  }
  add_building(review, top, finding);
  if (owner)
    finding.add(remedy::install_with_extension(*owner).run(PackageTool(review.system, *owner).reinstall()));
}

// A package that has no native file, and imports a module of which it has only the source.
void find_unbuilt_sources(Review& review, const Package& package) {
  if (!package.is_wheel() || !review.installed.libraries_of(package).empty()) return;
  const auto record = review.files.read(package.manifest).or_empty();
  const bool is_checkout = !review.installed.editable_homes_of(package).empty();
  if (!is_checkout && !contains(record.bytes, ".pyx,")) return;
  for (const std::string& path : review.installed.files_of(package)) {
    const std::string stem = path.substr(0, path.rfind('.'));
    if (!matches_any_glob(is_checkout ? "*.pyx *.pyi *.c *.cpp" : "*.pyx", path) || has_module(review, stem))
      continue;
    const std::string root = import_root_of(review.files, path);
    if (!root.empty() && review.source_of(package).usage_of(path).kind == Usage::Kind::OnImport)
      return report_never_built(review, module_at(root, path), top_entry(root, path), stem);
  }
}

}  // namespace

void find_hidden_packages(Review& review) {
  for (const std::string& folder : earlier_folders(review)) {
    for (const DirectoryEntry& entry : review.system.files.entries(folder).or_empty()) {
      if (entry.kind == FileKind::Regular ||
          !review.files.exists(format("{}/{}/__init__.py", folder, entry.name)))
        continue;
      for (const Package* package : review.installed.with_module(entry.name)) {
        for (const std::string& top :
             has(review.examined, package) ? review.installed.tops_of(*package) : Strings()) {
          if (base_name(top) == entry.name) report_hiding(review, *package, top, folder);
        }
      }
    }
  }
}

// Whatever is installed for this interpreter, the folder of the other one would still come first.
void blame_python_path(Review& review) {
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      const std::string path = review.files.from_user_path(finding.object);
      const auto cure = finding.cause == Cause::PythonMismatch && contains(path, "-packages/")
                            ? off_python_path(review, path, true)
                            : std::nullopt;
      if (!cure || has(finding.remedies, *cure)) continue;
      finding.remedies.insert(finding.remedies.begin(), *cure);
      finding.root = cure->command.empty() ? "PYTHONPATH" : cure->command;
    }
  }
}

void find_absent_module(Review& review) {
  const FailedImportClues* clues = review.scope.clues;
  if (!clues || clues->absent_module.empty()) {
    for (const Package* package : review.examined) find_unbuilt_sources(review, *package);
    return;
  }
  if (std::ranges::any_of(review.added, [](const Target& target) { return has_error(target.findings); }))
    return;
  const std::string& module = clues->absent_module;
  const std::string name(split(module, ".")[0]);
  Strings folders = earlier_folders(review);
  append(folders, review.installed.python.module_folders());
  const std::string top =
      find_in_folders(folders, name, [&](const std::string& path) { return has_module(review, path); });
  if (top.empty()) {
    if (!report_other_python(review, name) && !clues->frames.empty())
      blame_requirement_for_module(review, clues->frames.back(), name);
    return;
  }
  const std::string stem = join_path(directory_of(top), replace_all(module, ".", "/"));
  // Another package may just as well ask for a module that a later release dropped.
  const bool is_own_import =
      !clues->frames.empty() && is_within(review.root(clues->frames.back()), review.root(top));
  const bool is_compiled =
      review.files.exists(stem + ".pyx") || review.files.exists(stem + ".pyi") ||
      (is_own_import && base_name(stem).starts_with('_') && !contains(base_name(stem), "version"));
  if (is_compiled && review.files.is_directory(std::string(directory_of(stem))) && !has_module(review, stem))
    report_never_built(review, module, top, stem);
}

}  // namespace ldwhy
