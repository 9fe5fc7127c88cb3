#include "python/windows/layout.hpp"

#include "loader/windows/paths.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "python/metadata.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Kind = PythonEnvironment::Kind;

// conda's Python adds these as it starts, and activation puts them on PATH. Source: conda's activate.py, and
// the patch "Add CondaEcosystemModifyDllSearchPath" of conda-forge's python-feedstock.
constexpr std::string_view kCondaFolders = "Library/mingw-w64/bin Library/usr/bin Library/bin Scripts bin";

std::string find_in(const TargetSystem& system, const std::string& folder, std::string_view name) {
  return find_ignoring_case(system.files, join_path(folder, name));
}

Strings folders_in(const TargetSystem& system, const std::string& prefix, std::string_view names) {
  Strings folders;
  for (const std::string_view name : tokens(names)) {
    if (std::string folder = find_in(system, prefix, name); !folder.empty()) folders.push_back(folder);
  }
  return folders;
}

// Empty for a launcher.
std::string version_linked_to(const TargetSystem& system, const std::string& program) {
  const Binary* binary = system.open(program).or_empty();
  for (const std::string_view need : binary ? binary->needs() : std::vector<std::string_view>()) {
    if (std::string version = python_version_of_dll(need); !version.empty()) return version;
  }
  return "";
}

std::string version_of_interpreter(const TargetSystem& system, const std::string& program) {
  std::string version = version_linked_to(system, program);
  for (const DirectoryEntry& entry : system.files.entries(std::string(directory_of(program))).or_empty()) {
    if (version.empty()) version = python_version_of_dll(entry.name);
  }
  return version;
}

// The folder of the installation that a venv was made from. Empty if that is not there.
std::string home_of_venv(const TargetSystem& system, const std::string& prefix) {
  const std::string written = venv_setting(system.files, prefix, "home");
  const std::string home = written.empty() ? "" : from_windows_path(system, written);
  return !home.empty() && !find_in(system, home, "python.exe").empty() ? system.files.canonical(home) : "";
}

std::string version_of_venv(const TargetSystem& system, const std::string& prefix) {
  // venv writes the first, and uv and virtualenv the second.
  for (const char* key : {"version", "version_info"}) {
    const std::string value = venv_setting(system.files, prefix, key);
    if (const auto parts = tokens(value, "."); parts.size() > 1) return format("{}.{}", parts[0], parts[1]);
  }
  return "";
}

void add_site_folders(const TargetSystem& system, const std::string& prefix, PythonEnvironment& python) {
  const std::string site = find_in(system, prefix, "Lib/site-packages");
  add_once(python.site_folders,
           site.empty() ? join_path(prefix, "Lib/site-packages") : system.files.canonical(site));
  // Where micromamba on Linux puts the packages that suit every platform.
  const std::string noarch = usual_site_folder(prefix, python.version);
  if (system.files.is_directory(noarch)) add_once(python.site_folders, system.files.canonical(noarch));
}

void add_roaming_site(const TargetSystem& system, std::string_view machine, PythonEnvironment& python) {
  const Variables& variables = system.settings.variables;
  const std::string_view refusal = variables.get("PYTHONNOUSERSITE");
  const std::string_view own = variables.get("PYTHONUSERBASE");
  if ((!refusal.empty() && refusal != "0") || (own.empty() && variables.get("APPDATA").empty())) return;
  const std::string base = own.empty() ? format("{}/Python", variables.get("APPDATA")) : std::string(own);
  const char* ending = !is_python_from(python.version, 10) ? ""
                       : machine == "i386"                 ? "-32"
                       : machine == "aarch64"              ? "-arm64"
                                                           : "";
  const std::string site = from_windows_path(
      system, format("{}/Python{}{}/site-packages", base, replace_all(python.version, ".", ""), ending));
  if (system.files.is_directory(site))
    python.user_site = python.site_folders.emplace_back(system.files.canonical(site));
}

// The embeddable package has one, which takes the place of every other rule.
bool read_path_file(const TargetSystem& system, PythonEnvironment& python) {
  std::string path =
      find_in(system, python.prefix, format("python{}._pth", replace_all(python.version, ".", "")));
  if (path.empty()) path = find_in(system, python.prefix, "python._pth");
  if (path.empty()) return false;
  const auto file = system.files.read(path).or_empty();
  bool imports_site = false;
  for (const std::string_view raw : tokens(without_byte_order_mark(file.bytes), "\r\n")) {
    const std::string_view line = trim(raw.substr(0, raw.find('#')));
    imports_site |= line == "import site";
    const std::string folder = line.empty() ? "" : seen_on_windows(system, python.prefix, line);
    if (!system.files.is_directory(folder)) continue;
    add_once(python.search_path, system.files.canonical(folder));
    if (is_site_folder(folder)) add_once(python.site_folders, system.files.canonical(folder));
  }
  if (!imports_site) return true;
  add_site_folders(system, python.prefix, python);
  read_search_path(system, python, false);
  return true;
}

PythonEnvironment describe(const TargetSystem& system, const std::string& prefix,
                           const std::string& interpreter) {
  const FileTree& files = system.files;
  PythonEnvironment python{.kind = kind_of_prefix(files, prefix),
                           .prefix = prefix,
                           .interpreter = interpreter,
                           .version = version_of_interpreter(system, interpreter),
                           .is_windows = true};
  const bool is_venv = python.kind == Kind::Venv;
  const WindowsPython process = windows_python_of(system, python);
  if (is_venv && python.version.empty() && !process.program.empty())
    python.version = version_of_interpreter(system, process.program);
  if (is_venv && python.version.empty()) python.version = version_of_venv(system, prefix);
  if (!is_venv && read_path_file(system, python)) return python;
  add_site_folders(system, prefix, python);
  if (!is_isolated(files, python)) {
    if (!process.home.empty()) add_site_folders(system, process.home, python);
    add_roaming_site(system, process.machine, python);
  }
  read_search_path(system, python);
  return python;
}

}  // namespace

std::string python_version_of_dll(std::string_view name) {
  const std::string lower = lowercase(name);
  if (!matches_glob("python[23][0-9]*.dll", lower)) return "";
  const size_t end = lower.find_first_not_of(kDigits, 7);
  const std::string_view rest = std::string_view(lower).substr(end);
  if (!matches_any_glob(".dll t.dll _d.dll t_d.dll", rest)) return "";
  return format("{}.{}{}", lower[6], lower.substr(7, end - 7), rest.starts_with('t') ? "t" : "");
}

std::string seen_on_windows(const TargetSystem& system, const std::string& folder, std::string_view path) {
  const bool is_whole = starts_with_any(path, {"/", "\\"}) || path.find(':') == 1;
  if (is_whole) return from_windows_path(system, path);
  return find_ignoring_case(system.files, without_dots(join_path(folder, replace_all(path, "\\", "/"))));
}

std::optional<PythonEnvironment> windows_python_in(const TargetSystem& system, const std::string& prefix) {
  const bool is_venv = system.files.exists(join_path(prefix, "pyvenv.cfg"));
  const std::string interpreter = find_in(system, prefix, is_venv ? "Scripts/python.exe" : "python.exe");
  const Binary* binary = interpreter.empty() ? nullptr : system.open(interpreter).or_empty();
  // The venv module keeps a launcher of that name too.
  if (!binary || !binary->is_for_windows() ||
      (!is_venv && version_of_interpreter(system, interpreter).empty()))
    return std::nullopt;
  return describe(system, prefix, interpreter);
}

PythonEnvironment windows_python_at(const TargetSystem& system, const std::string& interpreter) {
  const std::string folder = system.files.real_folder_of(interpreter);
  const std::string above(directory_of(folder));
  return describe(system, system.files.exists(join_path(above, "pyvenv.cfg")) ? above : folder,
                  join_path(folder, base_name(interpreter)));
}

std::optional<PythonEnvironment> windows_python_of_site(const TargetSystem& system,
                                                        const std::string& folder) {
  const std::string_view parent = base_name(directory_of(folder));
  const std::string prefix(directory_of(directory_of(folder)));
  std::optional<PythonEnvironment> python;
  if (lowercase(parent) == "lib") {
    python = windows_python_in(system, prefix);
    if (!python && parent == "Lib") python = {.kind = kind_of_prefix(system.files, prefix), .prefix = prefix};
  } else if (matches_glob("Python3[0-9]*", parent)) {
    const std::string version = python_version_of_dll(format("{}.dll", split(parent, "-")[0]));
    python = active_windows_python(system, version).value_or(PythonEnvironment{.version = version});
  }
  if (!python) return python;
  python->is_windows = true;
  if (!has(python->site_folders, folder)) python->site_folders.insert(python->site_folders.begin(), folder);
  if (python->version.empty()) recognise_windows_wheels(system.files, *python);
  return python;
}

std::optional<PythonEnvironment> windows_python_above(const TargetSystem& system, const std::string& folder) {
  if (system.files.exists(join_path(folder, "python.exe"))) {
    if (auto python = windows_python_in(system, folder)) return python;
  }
  for (std::string_view inner = folder; inner.size() > 1; inner = directory_of(inner)) {
    constexpr std::array kNames{"DLLs", "Lib", "Library", "Scripts", "tcl"};
    if (!has(kNames, base_name(inner))) continue;
    if (auto python = windows_python_in(system, std::string(directory_of(inner)))) return python;
  }
  return std::nullopt;
}

std::optional<PythonEnvironment> active_windows_python(const TargetSystem& system, std::string_view version) {
  Strings prefixes;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string_view value = system.settings.variables.get(name);
    if (!value.empty()) prefixes.push_back(from_windows_path(system, value));
  }
  if (kRunsOnWindows || system.settings.is_elsewhere) {
    for (const std::string& folder : windows_path_folders(system))
      prefixes.emplace_back(lowercase(base_name(folder)) == "scripts" ? directory_of(folder) : folder);
  }
  for (const std::string& prefix : prefixes) {
    auto python = windows_python_in(system, system.files.canonical(prefix));
    if (python && (version.empty() || python->version == version)) return python;
  }
  return std::nullopt;
}

void recognise_windows_wheels(const FileTree& files, PythonEnvironment& python) {
  for (const Package& wheel : packages_recorded_in(files, python.site_folders[0], Package::Manager::Pip)) {
    const auto file = files.read(join_path(directory_of(wheel.manifest), "WHEEL")).or_empty();
    const WheelTags tags = read_wheel_tags("", file.bytes);
    if (tags.platforms.empty() || has(tags.platforms, "any")) continue;
    if (!tags.platforms[0].starts_with("win")) return;
    python.is_windows = true;
    // The stable ABI names only the oldest release.
    if (tags.interpreters.size() != 1 || !contains(tags.interpreters[0], "-cp")) continue;
    python.version = tags.python_version + (tags.interpreters[0].ends_with('t') ? "t" : "");
    return;
  }
}

WindowsPython windows_python_of(const TargetSystem& system, const PythonEnvironment& python) {
  WindowsPython process{.program = python.interpreter, .home = python.prefix};
  if (python.kind == Kind::Venv) {
    process.home = home_of_venv(system, python.prefix);
    if (version_linked_to(system, python.interpreter).empty()) {
      const std::string stated = venv_setting(system.files, python.prefix, "executable");
      // One installation may hold a free-threaded python3.13t.exe too.
      const std::string_view own = split(stated, "\\/").back();
      const std::string_view name = own.ends_with("t.exe") ? own : "python.exe";
      process.program = process.home.empty() ? "" : find_in(system, process.home, name);
    }
  }
  if (const Binary* binary =
          python.interpreter.empty() ? nullptr : system.open(python.interpreter).or_empty())
    process.machine = binary->machine();
  if (!python.version.empty() && !is_python_from(python.version, 8))
    process.search_for_modules = DllSearch::Altered;
  if (process.home.empty()) return process;
  if (system.files.exists(join_path(process.home, "conda-meta")))
    process.dll_folders = folders_in(system, process.home, kCondaFolders);
  if (!find_in(system, process.home, "Lib/os.py").empty())
    process.standard_folders = folders_in(system, process.home, "Lib DLLs");
  return process;
}

Strings activated_folders(const TargetSystem& system, const PythonEnvironment& python) {
  if (python.kind == Kind::Venv) return folders_in(system, python.prefix, "Scripts");
  if (python.kind != Kind::Conda) return {};
  Strings folders{python.prefix};
  append(folders, folders_in(system, python.prefix, kCondaFolders));
  return folders;
}

// Source: delvewheel's _dll_list.py.
bool comes_with_python(std::string_view name) {
  return !python_version_of_dll(name).empty() ||
         matches_any_glob("python3.dll python3t.dll vcruntime140.dll vcruntime140_1.dll", dll_key(name));
}

std::string path_for_windows_shell(const TargetSystem& system, const std::string& path) {
  if (system.settings.is_elsewhere) return "C:" + replace_all(path, "/", "\\");
  return to_native_path(system.files.absolute(path));
}

}  // namespace ldwhy
