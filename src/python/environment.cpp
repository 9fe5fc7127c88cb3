#include "python/environment.hpp"

#include "knowledge/file_names.hpp"
#include "loader/simulate.hpp"
#include "python/modules.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = PythonEnvironment::Kind;

bool is_site_folder(std::string_view folder) {
  return base_name(folder) == "site-packages" || base_name(folder) == "dist-packages";
}

std::string real_folder_of(const FileTree& files, const std::string& path) {
  return files.real_folder_of(path);
}

bool is_dynamic_program(const TargetSystem& system, const std::string& path) {
  const auto binary = system.open(path);
  return binary && (*binary)->is_dynamic() && (*binary)->names_loader();
}

std::string interpreter_in(const TargetSystem& system, const std::string& folder, std::string_view version) {
  for (const std::string& name :
       {format("python{}", version), std::string("python3"), std::string("python")}) {
    std::string path = join_path(folder, name);
    if (!is_dynamic_program(system, path)) continue;
    const std::string found = python_version_in(base_name(system.files.canonical(path)));
    if (version.empty() || found.empty() || found == version) return path;
  }
  return "";
}

Strings program_folders(const TargetSystem& system) {
  const Variables& variables = system.settings.variables;
  Strings folders;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (!variables.get(name).empty()) folders.push_back(join_path(variables.get(name), "bin"));
  }
  for (const std::string_view path : {variables.get("PATH"), kDefaultPath}) {
    for (const std::string_view folder : tokens(path, ":")) add_once(folders, folder);
  }
  return folders;
}

std::string venv_setting(const FileTree& files, const std::string& prefix, std::string_view key) {
  const auto file = files.read_if_present(join_path(prefix, "pyvenv.cfg"));
  for (const std::string_view line : split(without_byte_order_mark(file.bytes), "\n")) {
    const size_t equals = line.find('=');
    if (equals != std::string_view::npos && trim(line.substr(0, equals)) == key)
      return std::string(trim(line.substr(equals + 1)));
  }
  return "";
}

bool is_isolated(const FileTree& files, const PythonEnvironment& python) {
  return python.kind == Kind::Venv &&
         venv_setting(files, python.prefix, "include-system-site-packages") != "true";
}

std::string version_of_library_folder(const FileTree& files, const std::string& prefix) {
  for (const DirectoryEntry& entry : files.list(join_path(prefix, "lib")).or_empty()) {
    // conda adds a symlink python3.1 for tools that cannot count to ten.
    if (entry.kind == FileKind::Directory && entry.name.starts_with("python") &&
        !python_version_in(entry.name).empty())
      return python_version_in(entry.name);
  }
  return "";
}

void add_site_folders(const FileTree& files, const std::string& prefix, PythonEnvironment& environment) {
  const std::string python = "python" + environment.version;
  for (const std::string& below :
       {format("local/lib/{}/dist-packages", python), format("lib/{}/site-packages", python),
        format("lib64/{}/site-packages", python), std::string("lib/python3/dist-packages")}) {
    const std::string folder = join_path(prefix, below);
    if (files.is_directory(folder)) add_once(environment.site_folders, files.canonical(folder));
  }
}

PythonEnvironment describe_prefix(const TargetSystem& system, const std::string& prefix, std::string version,
                                  std::string interpreter = "") {
  const FileTree& files = system.files;
  PythonEnvironment environment{.kind = files.exists(join_path(prefix, "pyvenv.cfg"))   ? Kind::Venv
                                        : files.exists(join_path(prefix, "conda-meta")) ? Kind::Conda
                                                                                        : Kind::Installation,
                                .prefix = prefix};
  if (interpreter.empty()) interpreter = interpreter_in(system, join_path(prefix, "bin"), version);
  if (version.empty() && !interpreter.empty())
    version = python_version_in(base_name(files.canonical(interpreter)));
  // One spelling, however it was found.
  const std::string by_version = join_path(directory_of(interpreter), "python" + version);
  environment.interpreter = files.is_same_file(by_version, interpreter) ? by_version : interpreter;
  environment.version = version.empty() ? version_of_library_folder(files, prefix) : std::move(version);
  add_site_folders(files, prefix, environment);
  if (environment.kind == Kind::Venv && !is_isolated(files, environment))
    add_site_folders(files, std::string(directory_of(venv_setting(files, prefix, "home"))), environment);
  return environment;
}

// Not through its symlink: a venv's interpreter is a link into another installation.
PythonEnvironment describe_interpreter(const TargetSystem& system, const std::string& path) {
  const FileTree& files = system.files;
  const std::string prefix(directory_of(real_folder_of(files, path)));
  if (files.exists(join_path(prefix, "pyvenv.cfg"))) return describe_prefix(system, prefix, "", path);
  return describe_prefix(system, std::string(directory_of(directory_of(files.canonical(path)))), "", path);
}

// `folder` is PREFIX/lib/pythonX.Y/site-packages or its lib-dynload.
PythonEnvironment describe_import_root(const TargetSystem& system, const std::string& folder) {
  const std::string_view python = directory_of(folder);
  const std::string version = python_version_in(base_name(python));
  if (!base_name(python).starts_with("python")) return {.site_folders = {folder}};
  PythonEnvironment environment =
      describe_prefix(system, std::string(directory_of(directory_of(python))), version);
  // ~/.local and Debian's /usr/local have packages, and borrow the interpreter.
  if (environment.interpreter.empty() && environment.kind == Kind::Installation && !version.empty() &&
      (base_name(environment.prefix) == ".local" || base_name(environment.prefix) == "local")) {
    if (auto active = active_environment(system, version)) environment = std::move(*active);
  }
  if (is_site_folder(folder) && !has(environment.site_folders, folder))
    environment.site_folders.insert(environment.site_folders.begin(), folder);
  return environment;
}

bool holds_distribution(const FileTree& files, const std::string& folder) {
  const auto entries = files.list(folder).or_empty();
  return std::ranges::any_of(entries,
                             [](const DirectoryEntry& entry) { return entry.name.ends_with(".dist-info"); });
}

std::string standard_root_above(std::string_view folder) {
  for (; folder.size() > 1; folder = directory_of(folder)) {
    if (is_site_folder(folder) || base_name(folder) == "lib-dynload") return std::string(folder);
  }
  return "";
}

}  // namespace

std::string python_version_in(std::string_view file_name) {
  const size_t word = file_name.find("python");
  if (word == std::string_view::npos) return "";
  const std::string_view rest = file_name.substr(word + 6);
  if (rest.size() < 3 || !is_digit(rest[0]) || rest[1] != '.' || !is_digit(rest[2])) return "";
  const size_t end = std::min(rest.find_first_not_of(kDigits, 2), rest.size());
  return std::string(rest.substr(0, end + rest.substr(end).starts_with('t')));
}

std::string import_root_of(const FileTree& files, const std::string& path) {
  const std::string home = real_folder_of(files, path);
  if (std::string root = standard_root_above(home); !root.empty()) return root;
  std::string above_package;
  // A package's libraries may lie a few plain folders below it, as in torch/lib, or beside it, as in
  // numpy.libs.
  constexpr int kMostPlainFolders = 3;
  int plain_folders = 0;
  for (std::string folder = home; folder.size() > 1 && plain_folders <= kMostPlainFolders;
       folder = std::string(directory_of(folder))) {
    if (files.exists(join_path(folder, "__init__.py")) || folder.ends_with(".libs")) {
      above_package = directory_of(folder);
    } else if (!above_package.empty()) {
      break;
    } else {
      ++plain_folders;
    }
  }
  if (!above_package.empty()) return above_package;
  return contains(base_name(path), ".cpython-") && holds_distribution(files, home) ? home : "";
}

std::optional<PythonEnvironment> environment_around(const TargetSystem& system, const std::string& path) {
  const std::string home = real_folder_of(system.files, path);
  if (const std::string root = standard_root_above(home); !root.empty())
    return describe_import_root(system, root);
  for (std::string folder = home; folder.size() > 1; folder = std::string(directory_of(folder))) {
    if (system.files.exists(join_path(folder, "conda-meta"))) return describe_prefix(system, folder, "");
  }
  const std::string root = import_root_of(system.files, path);
  return root.empty() ? std::nullopt : std::optional(PythonEnvironment{.site_folders = {root}});
}

PythonEnvironment python_of_folder(const TargetSystem& system, const std::string& folder) {
  return is_site_folder(folder) ? describe_import_root(system, folder) : describe_prefix(system, folder, "");
}

PythonEnvironment environment_named(const TargetSystem& system, const std::string& path) {
  const FileTree& files = system.files;
  const auto refuse = [&](std::string_view why) {
    return UsageError(format("--python {}: {}", files.to_user_path(path), why));
  };
  if (files.is_directory(path)) {
    PythonEnvironment environment = python_of_folder(system, files.canonical(path));
    if (environment.interpreter.empty()) throw refuse("no interpreter in its bin folder");
    return environment;
  }
  if (!files.exists(path)) throw refuse("no such program or folder");
  if (!is_dynamic_program(system, path))
    throw refuse(
        "not a dynamically linked program; if it is a wrapper script, name the sys.executable behind it");
  return describe_interpreter(system, path);
}

std::optional<PythonEnvironment> active_environment(const TargetSystem& system, std::string_view version) {
  for (const std::string& folder : program_folders(system)) {
    const std::string interpreter = interpreter_in(system, folder, version);
    if (interpreter.empty()) continue;
    PythonEnvironment environment = describe_interpreter(system, interpreter);
    if (version.empty() || environment.version == version) return environment;
  }
  return std::nullopt;
}

bool is_top_of_packages(const FileTree& files, const std::string& folder) {
  return is_site_folder(folder) || (files.exists(join_path(folder, "__init__.py")) &&
                                    !files.exists(join_path(directory_of(folder), "__init__.py")));
}

std::string other_python_package(const FileTree& files, const std::string& user, const std::string& library) {
  const auto package_of = [&](const std::string& path) -> std::string {
    const std::string root = import_root_of(files, path);
    const std::string below = root.empty() ? "" : relative_path(root, real_folder_of(files, path));
    const std::string name = below.substr(0, below.find('/'));
    return !name.empty() && files.exists(format("{}/{}/__init__.py", root, name)) ? name : "";
  };
  std::string package = package_of(library);
  return user.empty() || package == package_of(user) ? "" : package;
}

std::string module_name_of(const TargetSystem& system, const std::string& path) {
  const ModuleFile file(path);
  const Binary* binary = system.open(path).or_empty();
  // One that is damaged shows no init function.
  const bool is_named_so = file.is_tagged() && !file.module.starts_with("lib");
  if (!binary || !(is_named_so || has_init_function(*binary, file.module))) return "";
  const std::string root = import_root_of(system.files, path);
  const std::string below = root.empty() ? "" : relative_path(root, real_folder_of(system.files, path));
  const std::string package = replace_all(below, "/", ".");
  return file.module == "__init__" ? package
                                   : format("{}{}{}", package, package.empty() ? "" : ".", file.module);
}

std::string path_of_module(const FileTree& files, const PythonEnvironment& environment,
                           std::string_view name) {
  for (const std::string& site : environment.site_folders) {
    std::string module = join_path(site, replace_all(name, ".", "/"));
    if (files.is_directory(module)) return module;
    const std::string folder(directory_of(module));
    for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
      if (ModuleFile(entry.name).module == base_name(module) && entry.name.ends_with(".so"))
        return join_path(folder, entry.name);
    }
  }
  return "";
}

std::string usual_site_folder(std::string_view prefix, std::string_view version) {
  return format("{}/lib/python{}/site-packages", prefix, version.empty() ? "3" : version);
}

void add_user_site(const TargetSystem& system, PythonEnvironment& python) {
  const Variables& variables = system.settings.variables;
  if (variables.is_set("PYTHONNOUSERSITE") || variables.get("HOME").empty() ||
      is_isolated(system.files, python))
    return;
  const std::string folder = usual_site_folder(join_path(variables.get("HOME"), ".local"), python.version);
  if (system.files.is_directory(folder)) add_once(python.site_folders, system.files.canonical(folder));
}

PythonPlatform platform_of(const TargetSystem& system, const PythonEnvironment& environment,
                           const std::string& path) {
  const auto binary = system.open(path);
  const std::string machine = binary ? (*binary)->machine() : "";
  // uname has several names for each machine of 32 bits.
  const bool has_one_name = !triplet_of(machine).empty() && machine != "i386" && machine != "arm";
  return {environment.version, has_one_name ? replace_all(machine, "-", "_") : "", &system.settings.variables,
          &system.files};
}

Strings extension_suffixes(const TargetSystem& system, const PythonEnvironment& environment) {
  Strings suffixes;
  if (!environment.interpreter.empty()) {
    const std::string start = ".cpython-" + replace_all(environment.version, ".", "");
    const auto process = simulate(system, {.program = environment.interpreter});
    for (const LoadedObject* object : process->load_order) {
      const std::string_view bytes = object->binary->bytes();
      const size_t found = suffixes.empty() ? find_bytes(bytes, start) : std::string_view::npos;
      if (found == std::string_view::npos) continue;
      const std::string_view suffix = bytes.substr(found, bytes.find('\0', found) - found);
      if (suffix.ends_with(".so")) suffixes.emplace_back(suffix);
    }
  }
  append(suffixes, {".abi3.so", ".so"});
  return suffixes;
}

std::vector<Package> installed_packages(const FileTree& files, const PythonEnvironment& environment) {
  std::vector<Package> packages;
  for (const std::string& folder : environment.site_folders)
    append(packages, packages_recorded_in(files, folder, Package::Manager::Pip));
  if (environment.kind == Kind::Conda)
    append(packages,
           packages_recorded_in(files, join_path(environment.prefix, "conda-meta"), Package::Manager::Conda));
  return packages;
}

}  // namespace ldwhy
