#include "diagnose/packages/selection.hpp"

#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// A module's name comes first, since `import yaml` is what fails, whatever else is called yaml.
Packages packages_named(const InstalledPackages& installed, const std::string& name) {
  const Package* distribution = installed.find(name);
  Packages packages = installed.with_module(split(name, ".")[0]);
  if (distribution && (packages.empty() || has(packages, distribution))) return {distribution};
  return packages;
}

}  // namespace

Selection select_installed(const FileTree& files, const InstalledPackages& installed, const Strings& names) {
  Selection selection;
  for (const std::string& name : names) {
    const std::string path = path_of_module(files, installed.python, name);
    const bool is_submodule = has(name, '.') && has_module_ending(path);
    const Packages named = is_submodule ? Packages() : packages_named(installed, name);
    append(selection.named, named);
    for (const Package* package : named) {
      for (const Package* required : installed.with_requirements(*package))
        add_once(selection.packages, required);
    }
    if (named.empty() && !path.empty()) selection.paths.push_back(files.to_user_path(path));
    if (named.empty() && path.empty())
      selection.problems.push_back(
          format("{}: No such file or directory, nor a package or module that is installed for {}", name,
                 files.shown(installed.python.interpreter)));
  }
  return selection;
}

void add_native_files(const FileTree& files, const InstalledPackages& installed, const Package& package,
                      Strings& paths) {
  Strings candidates = installed.libraries_of(package);
  std::ranges::copy_if(
      installed.files_of(package), std::back_inserter(candidates), [&](const std::string& path) {
        return installed.python.is_windows ? path.ends_with(".exe") : !has(base_name(path), '.');
      });
  std::ranges::copy_if(candidates, std::back_inserter(paths), [&](const std::string& path) {
    const auto status = files.link_status(path);
    return status && status->kind == FileKind::Regular;
  });
}

Strings folders_of(const FileTree& files, const PythonEnvironment& python) {
  const bool has_own_prefix = python.kind == PythonEnvironment::Kind::Venv ||
                              python.kind == PythonEnvironment::Kind::Conda ||
                              (python.is_windows && !python.interpreter.empty());
  Strings folders = has_own_prefix ? Strings{python.prefix} : Strings();
  for (const std::string& folder : python.module_folders()) {
    const auto holds = [&](const std::string& other) { return is_within(folder, other); };
    if (std::ranges::any_of(folders, holds)) continue;
    if (has(python.site_folders, folder)) {
      folders.push_back(folder);
      continue;
    }
    // A checkout holds much that is no module.
    for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
      const std::string path = join_path(folder, entry.name);
      if (files.exists(join_path(path, "__init__.py"))) folders.push_back(path);
    }
  }
  for (std::string& folder : folders) folder = files.to_user_path(folder);
  return folders;
}

bool is_environment_prefix(const FileTree& files, const std::string& folder) {
  return files.exists(join_path(folder, "pyvenv.cfg")) || files.exists(join_path(folder, "conda-meta"));
}

const PythonEnvironment& named_or_own(const std::optional<PythonEnvironment>& named,
                                      const PythonEnvironment& own) {
  return named && !own.site_folders.empty() && has(named->module_folders(), own.site_folders[0]) ? *named
                                                                                                 : own;
}

}  // namespace ldwhy
