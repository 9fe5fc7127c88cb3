#include "python/environment.hpp"

#include "knowledge/file_names.hpp"
#include "knowledge/library_names.hpp"
#include "loader/windows/paths.hpp"
#include "os/own_windows.hpp"
#include "python/modules.hpp"
#include "python/own_prefix.hpp"
#include "python/shims.hpp"
#include "python/windows/layout.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = PythonEnvironment::Kind;

std::string real_folder_of(const FileTree& files, const std::string& path) {
  return files.real_folder_of(path);
}

bool is_dynamic_program(const TargetSystem& system, const std::string& path) {
  const auto binary = system.open(path);
  return binary && (*binary)->is_dynamic() && (*binary)->names_loader();
}

// As PythonEnvironment::release, with no version if nothing says. Neither a copy in a venv nor conda's
// free-threaded python3.14 shows all in its name.
std::string release_of(const TargetSystem& system, const std::string& interpreter) {
  const Binary& binary = system.open_named(interpreter);
  std::string name(base_name(system.files.canonical(interpreter)));
  for (const std::string_view library : binary.needs()) {
    if (starts_with_any(library, {"libpython", "libpypy"}) && !python_version_in(library).empty())
      name = library;
  }
  std::string version = python_version_in(name);
  if (contains(name, "pypy")) return "pypy" + version;
  return is_python_from(version, 13) && !version.ends_with('t') && is_free_threaded(binary) ? version + 't'
                                                                                            : version;
}

std::string_view version_of_release(std::string_view release) {
  return release.substr(release.starts_with("pypy") ? 4 : 0);
}

std::string program_name(std::string_view release) {
  return format("{}{}", release.starts_with("pypy") ? "" : "python", release);
}

Strings interpreter_names(std::string_view release) {
  Strings names{"python3", "python"};
  if (!release.empty()) names.insert(names.begin(), program_name(release));
  if (release.starts_with("pypy")) names.emplace_back("pypy3");
  return names;
}

std::string interpreter_in(const TargetSystem& system, const std::string& folder, std::string_view release) {
  Strings names = interpreter_names(release);
  if (release.empty()) names.emplace_back("pypy3");
  for (const std::string& name : names) {
    std::string path = join_path(folder, name);
    if (!is_dynamic_program(system, path)) continue;
    // conda's PyPy keeps its packages in lib/python3.9.
    const std::string found(version_of_release(release_of(system, path)));
    if (release.empty() || found.empty() || found == version_of_release(release)) return path;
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

bool is_library_folder(std::string_view name) {
  return starts_with_any(name, {"python", "pypy"}) && !python_version_in(name).empty();
}

std::string version_of_library_folder(const FileTree& files, const std::string& prefix) {
  for (const DirectoryEntry& entry : files.list(join_path(prefix, "lib")).or_empty()) {
    // conda adds a symlink python3.1 for tools that cannot count to ten.
    if (entry.kind == FileKind::Directory && is_library_folder(entry.name))
      return python_version_in(entry.name);
  }
  return "";
}

void add_site_folders(const FileTree& files, const std::string& prefix, PythonEnvironment& environment) {
  const std::string python = program_name(environment.release());
  for (const std::string& below :
       {format("local/lib/{}/dist-packages", python), format("lib/{}/site-packages", python),
        format("lib64/{}/site-packages", python), std::string("lib/python3/dist-packages")}) {
    const std::string folder = join_path(prefix, below);
    if (files.is_directory(folder)) add_once(environment.site_folders, files.canonical(folder));
  }
}

std::string user_base(const Variables& variables) {
  if (const std::string_view base = variables.get("PYTHONUSERBASE"); !base.empty()) return std::string(base);
  return variables.get("HOME").empty() ? "" : join_path(variables.get("HOME"), ".local");
}

PythonEnvironment describe_prefix(const TargetSystem& system, const std::string& prefix,
                                  const std::string& release, std::string interpreter = "") {
  const FileTree& files = system.files;
  PythonEnvironment environment{.kind = kind_of_prefix(files, prefix), .prefix = prefix};
  if (interpreter.empty()) interpreter = interpreter_in(system, join_path(prefix, "bin"), release);
  if (auto python = interpreter.empty() ? windows_python_in(system, prefix) : std::nullopt) return *python;
  const std::string own = interpreter.empty() ? release : release_of(system, interpreter);
  environment.is_pypy = own.starts_with("pypy");
  environment.version = version_of_release(release.empty() ? own : release);
  // One spelling, however it was found.
  const std::string by_version = join_path(directory_of(interpreter), "python" + environment.version);
  environment.interpreter = files.is_same_file(by_version, interpreter) ? by_version : interpreter;
  if (environment.version.empty()) environment.version = version_of_library_folder(files, prefix);
  add_site_folders(files, prefix, environment);
  if (environment.kind == Kind::Venv && !is_isolated(files, environment))
    add_site_folders(files, std::string(directory_of(venv_setting(files, prefix, "home"))), environment);
  // A conda package for Windows that is judged alone.
  environment.is_windows = environment.kind == Kind::Conda && environment.interpreter.empty() &&
                           files.exists(join_path(prefix, "Library"));
  if (environment.interpreter.empty()) return environment;
  add_user_site(system, environment);
  read_search_path(system, environment);
  return environment;
}

// Not through its symlink: a venv's interpreter is a link into another installation.
PythonEnvironment describe_interpreter(const TargetSystem& system, const std::string& path) {
  const FileTree& files = system.files;
  if (system.open_named(path).is_for_windows()) return windows_python_at(system, path);
  const std::string prefix(directory_of(real_folder_of(files, path)));
  if (files.exists(join_path(prefix, "pyvenv.cfg"))) return describe_prefix(system, prefix, "", path);
  return describe_prefix(system, std::string(directory_of(directory_of(files.canonical(path)))), "", path);
}

PythonEnvironment describe_folder(const FileTree& files, const std::string& folder) {
  PythonEnvironment environment{.site_folders = {folder}};
  recognise_windows_wheels(files, environment);
  return environment;
}

// `folder` is PREFIX/lib/pythonX.Y/site-packages or its lib-dynload, or PREFIX/lib/pypyX.Y.
PythonEnvironment describe_import_root(const TargetSystem& system, const std::string& folder) {
  const std::string_view python = is_library_folder(base_name(folder)) ? folder : directory_of(folder);
  const std::string_view name = base_name(python);
  if (!starts_with_any(name, {"python", "pypy"})) {
    auto on_windows = windows_python_of_site(system, folder);
    return on_windows ? *on_windows : describe_folder(system.files, folder);
  }
  const std::string release = (name.starts_with("pypy") ? "pypy" : "") + python_version_in(name);
  PythonEnvironment environment =
      describe_prefix(system, std::string(directory_of(directory_of(python))), release);
  // A user's folder and Debian's /usr/local have packages, and borrow the interpreter.
  if (environment.interpreter.empty() && environment.kind == Kind::Installation && !release.empty() &&
      (base_name(environment.prefix) == ".local" || base_name(environment.prefix) == "local" ||
       system.files.is_same_file(environment.prefix, user_base(system.settings.variables)))) {
    if (auto active = active_environment_if_known(system, release)) environment = std::move(*active);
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
    // PyPy has no lib-dynload.
    if (matches_glob("*/lib/pypy3.*", folder) && base_name(directory_of(folder)) == "lib")
      return std::string(folder);
  }
  return "";
}

bool holds_compiled_init(const FileTree& files, const std::string& folder) {
  return std::ranges::any_of(files.list(folder).or_empty(), [](const DirectoryEntry& entry) {
    return entry.name.starts_with("__init__.") && has_module_ending(entry.name);
  });
}

// Empty if starting it would start nothing that can be judged.
std::string interpreter_on_path(const TargetSystem& system, const std::string& path) {
  if (!system.files.exists(path)) return "";
  try {
    const std::string program = interpreter_behind(system, path);
    return is_dynamic_program(system, program) ? program : "";
  } catch (const UnknownInterpreter&) {
    // A manager has a shim for each version that it has installed, selected or not.
    if (python_version_in(base_name(path)).empty() && !base_name(path).starts_with("pypy")) throw;
    return "";
  }
}

}  // namespace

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
         lowercase(venv_setting(files, python.prefix, "include-system-site-packages")) != "true";
}

Kind kind_of_prefix(const FileTree& files, const std::string& prefix) {
  if (files.exists(join_path(prefix, "pyvenv.cfg"))) return Kind::Venv;
  return files.exists(join_path(prefix, "conda-meta")) ? Kind::Conda : Kind::Installation;
}

bool is_site_folder(std::string_view folder) {
  return base_name(folder) == "site-packages" || base_name(folder) == "dist-packages";
}

std::string python_version_in(std::string_view file_name) {
  const std::string_view name = contains(file_name, "python") ? "python" : "pypy";
  if (is_dll_name(file_name)) return python_version_of_dll(file_name);
  const size_t word = file_name.find(name);
  if (word == std::string_view::npos) return "";
  const std::string_view rest = file_name.substr(word + name.size());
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
  // Only a file that is named like a module is worth listing folders for.
  const bool is_module = ModuleFile(path).is_tagged() || ModuleFile(path).module == "__init__";
  for (std::string folder = home; folder.size() > 1 && plain_folders <= kMostPlainFolders;
       folder = std::string(directory_of(folder))) {
    if (files.exists(join_path(folder, "__init__.py")) || folder.ends_with(".libs") ||
        (is_module && holds_compiled_init(files, folder))) {
      above_package = directory_of(folder);
    } else if (!above_package.empty()) {
      break;
    } else {
      ++plain_folders;
    }
  }
  if (!above_package.empty()) return above_package;
  const bool is_tagged = contains(base_name(path), ".cpython-") || path.ends_with(".pyd");
  return is_tagged && holds_distribution(files, home) ? home : "";
}

std::optional<PythonEnvironment> environment_around(const TargetSystem& system, const std::string& path) {
  const std::string home = real_folder_of(system.files, path);
  if (const std::string root = standard_root_above(home); !root.empty())
    return describe_import_root(system, root);
  for (std::string folder = home; folder.size() > 1; folder = std::string(directory_of(folder))) {
    if (system.files.exists(join_path(folder, "conda-meta"))) return describe_prefix(system, folder, "");
  }
  if (auto python = windows_python_above(system, home)) return python;
  const std::string root = import_root_of(system.files, path);
  return root.empty() ? std::nullopt : std::optional(describe_folder(system.files, root));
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
    if (environment.interpreter.empty()) throw refuse("no interpreter in its bin folder, and no python.exe");
    return environment;
  }
  if (!files.exists(path)) throw refuse("no such program or folder");
  const std::string program = interpreter_behind(system, path);
  if (!is_dynamic_program(system, program)) throw refuse("not a dynamically linked program");
  return describe_interpreter(system, program);
}

std::optional<PythonEnvironment> active_environment(const TargetSystem& system, std::string_view version) {
  if (kRunsOnWindows) {
    auto active = active_windows_python(system, version);
    if (system.settings.is_elsewhere || (active && is_activated(system, *active))) return active;
    const std::string prefix = own_windows_prefix(system.settings.variables.get("PATH"));
    auto own = prefix.empty() ? std::nullopt : windows_python_in(system, system.files.canonical(prefix));
    if (own && (version.empty() || own->version == version)) return own;
    return active;
  }
  // Where one for Windows is activated, those on PATH are not meant.
  if (auto python = version.empty() ? active_windows_python(system, "") : std::nullopt) return python;
  for (const std::string& folder : program_folders(system)) {
    for (const std::string& name : interpreter_names(version)) {
      const std::string interpreter = interpreter_on_path(system, join_path(folder, name));
      if (interpreter.empty()) continue;
      PythonEnvironment environment = describe_interpreter(system, interpreter);
      if (version.empty() || environment.release() == version) return environment;
    }
  }
  return std::nullopt;
}

std::optional<PythonEnvironment> active_environment_if_known(const TargetSystem& system,
                                                             std::string_view version) try {
  return active_environment(system, version);
} catch (const UnknownInterpreter&) {
  return std::nullopt;
}

bool is_activated(const TargetSystem& system, const PythonEnvironment& python) {
  return std::ranges::any_of(std::array{"VIRTUAL_ENV", "CONDA_PREFIX"}, [&](const char* name) {
    const std::string value(system.settings.variables.get(name));
    return system.files.is_same_file(
        python.is_windows && !value.empty() ? from_windows_path(system, value) : value, python.prefix);
  });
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
  if (!binary || !(is_named_so || has_init_function(*binary, imported_name(system.files, path)))) return "";
  const std::string root = import_root_of(system.files, path);
  const std::string below = root.empty() ? "" : relative_path(root, real_folder_of(system.files, path));
  const std::string package = replace_all(below, "/", ".");
  return file.module == "__init__" ? package
                                   : format("{}{}{}", package, package.empty() ? "" : ".", file.module);
}

std::string usual_site_folder(std::string_view prefix, std::string_view version) {
  return format("{}/lib/python{}/site-packages", prefix, version.empty() ? "3" : version);
}

void add_user_site(const TargetSystem& system, PythonEnvironment& python) {
  const Variables& variables = system.settings.variables;
  const std::string_view refusal = variables.get("PYTHONNOUSERSITE");
  const std::string base = user_base(variables);
  if ((!refusal.empty() && refusal != "0") || base.empty() || is_isolated(system.files, python)) return;
  const auto site_in = [&](const std::string& prefix) {
    return system.files.canonical(format("{}/lib/{}/site-packages", prefix, program_name(python.release())));
  };
  if (!system.files.is_directory(site_in(base)) || has(python.site_folders, site_in(base))) return;
  if (python.site_folders.empty()) python.site_folders.push_back(site_in(python.prefix));
  python.user_site = python.site_folders.emplace_back(site_in(base));
}

PythonPlatform platform_of(const TargetSystem& system, const PythonEnvironment& environment,
                           const std::string& path) {
  const auto binary = system.open(path);
  const std::string machine = binary ? (*binary)->machine() : "";
  if (environment.is_windows) {
    const char* name = machine == "x86-64" ? "AMD64" : machine == "aarch64" ? "ARM64" : "";
    return {environment.version, name, &system.settings.variables, &system.files, false, true};
  }
  // uname has several names for each machine of 32 bits.
  const bool has_one_name = !triplet_of(machine).empty() && machine != "i386" && machine != "arm";
  return {environment.version, has_one_name ? replace_all(machine, "-", "_") : "", &system.settings.variables,
          &system.files, environment.is_pypy};
}

}  // namespace ldwhy
