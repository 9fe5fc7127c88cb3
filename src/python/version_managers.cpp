#include "python/version_managers.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

Strings words_in(std::string_view text, std::string_view separators = kWhitespace) {
  const auto words = tokens(text, separators);
  return {words.begin(), words.end()};
}

// Without comments, and without those that are then empty.
Strings lines_of(const FileTree& files, const std::string& path) {
  const auto file = files.read(path).or_empty();
  Strings lines;
  for (const std::string_view line : tokens(file.bytes, "\r\n")) {
    if (const std::string_view code = trim(line.substr(0, line.find('#'))); !code.empty())
      lines.emplace_back(code);
  }
  return lines;
}

Strings folders_upward(const FileTree& files, std::string_view start = ".") {
  Strings folders{files.canonical(std::string(start))};
  while (directory_of(folders.back()) != folders.back() && folders.back().size() > 1)
    folders.push_back(std::string(directory_of(folders.back())));
  return folders;
}

Strings in_python_version(const FileTree& files, const std::string& path) {
  Strings versions;
  for (const std::string& line : lines_of(files, path)) versions.emplace_back(tokens(line)[0]);
  return versions;
}

Strings in_tool_versions(const FileTree& files, const std::string& path) {
  for (const std::string& line : lines_of(files, path)) {
    if (const Strings words = words_in(line); words[0] == "python") return {words.begin() + 1, words.end()};
  }
  return {};
}

// The folder of that name, or else the newest release that starts so: 3.13.1 for 3.13, and 3.13.1t for 3.13t.
std::string installed_as(const FileTree& files, const std::string& installs, std::string_view version) {
  if (std::string exact = join_path(installs, version); files.is_directory(exact)) return exact;
  const bool is_free_threaded = version.ends_with('t');
  version.remove_suffix(is_free_threaded ? 1 : 0);
  std::string best;
  for (const DirectoryEntry& entry : files.list(installs).or_empty()) {
    const std::string& name = entry.name;
    const bool is_final = !matches_any_glob(
        "*-dev *-src *-latest *[0-9][ab][0-9] *[0-9]rc[0-9] *[0-9][ab][0-9]t *rc[0-9]t", name);
    if (is_final && name.starts_with(version) && name.size() > version.size() &&
        has(std::string_view(".-"), name[version.size()]) &&
        matches_glob("*[0-9]t", name) == is_free_threaded && compare_naturally(name, best) > 0)
      best = name;
  }
  return best.empty() ? "" : join_path(installs, best);
}

PythonChoice choose(const FileTree& files, const std::string& installs, const Strings& versions) {
  PythonChoice choice;
  for (const std::string& version : versions) {
    std::string prefix;
    if (version.starts_with("path:")) {
      prefix = version.substr(5);
    } else if (version != "system") {
      prefix =
          installed_as(files, installs, replace_all(replace_all(version, "prefix:", ""), "ref:", "ref-"));
      if (prefix.empty() && version.starts_with("python-"))
        prefix = installed_as(files, installs, version.substr(7));
      // What happens then differs from one release of a manager to the next.
      if (prefix.empty())
        return {.obstacle = format("version {} is selected, and is not installed", version)};
    }
    choice.prefixes.push_back(std::move(prefix));
  }
  return choice;
}

// What mise's TOML files say of Python.
struct MiseSettings {
  Strings versions{};
  bool reads_python_version = false;
  bool makes_venv = false;

  // The first file that names a version decides.
  void read(const FileTree& files, const std::string& path) {
    std::string table;
    for (const std::string& line : lines_of(files, path)) {
      if (line.starts_with('[')) table = line;
      const Strings words = words_in(line, " \t=,[]{}\"'");
      if (words.empty()) continue;
      if (contains(line, "idiomatic_version_file_enable_tools") && has(words, "python"))
        reads_python_version = true;
      if (contains(line, "python.venv") || has(words, "virtualenv")) makes_venv = true;
      if (!versions.empty()) continue;
      if ((table == "[tools]" && words[0] == "python") ||
          (table == "[tools.python]" && words[0] == "version")) {
        const auto key = std::ranges::find(words, "version");
        versions.assign(key == words.end() ? words.begin() + 1 : key + 1,
                        key == words.end() || key + 1 == words.end() ? words.end() : key + 2);
        // A list that goes on in the next line.
        if (versions.empty()) versions = {"?"};
      }
    }
  }
};

}  // namespace

PythonChoice choice_of_pyenv(const TargetSystem& system, const std::string& root) {
  const FileTree& files = system.files;
  const Variables& variables = system.settings.variables;
  Strings versions = words_in(variables.get("PYENV_VERSION"), ":");
  if (versions.empty()) {
    Strings folders =
        variables.get("PYENV_DIR").empty() ? Strings() : folders_upward(files, variables.get("PYENV_DIR"));
    append(folders, folders_upward(files));
    const std::string local = find_in_folders(folders, ".python-version",
                                              [&](const std::string& path) { return files.exists(path); });
    versions = in_python_version(files, local.empty() ? join_path(root, "version") : local);
  }
  versions.emplace_back("system");
  return choose(files, join_path(root, "versions"), versions);
}

PythonChoice choice_of_asdf(const TargetSystem& system, const std::string& root) {
  const FileTree& files = system.files;
  const Variables& variables = system.settings.variables;
  const std::string home(variables.get("HOME"));
  const std::string_view settings = variables.get("ASDF_CONFIG_FILE");
  const bool reads_python_version = std::ranges::any_of(
      lines_of(files, settings.empty() ? join_path(home, ".asdfrc") : std::string(settings)),
      [](const std::string& line) {
        return line.starts_with("legacy_version_file") && line.ends_with("yes");
      });
  std::string_view name = ".tool-versions";
  for (const char* variable : {"ASDF_DEFAULT_TOOL_VERSIONS_FILENAME", "ASDF_TOOL_VERSIONS_FILENAME"}) {
    if (!variables.get(variable).empty()) name = variables.get(variable);
  }
  Strings versions = words_in(variables.get("ASDF_PYTHON_VERSION"));
  Strings folders = folders_upward(files);
  folders.push_back(home);
  for (const std::string& folder : folders) {
    if (versions.empty()) versions = in_tool_versions(files, join_path(folder, name));
    if (versions.empty() && reads_python_version)
      versions = in_python_version(files, join_path(folder, ".python-version"));
  }
  return choose(files, join_path(root, "installs/python"), versions);
}

PythonChoice choice_of_mise(const TargetSystem& system, const std::string& root) {
  const FileTree& files = system.files;
  const Variables& variables = system.settings.variables;
  const auto setting = [&](const char* name, const std::string& otherwise) {
    return variables.get(name).empty() ? otherwise : std::string(variables.get(name));
  };
  if (!variables.get("MISE_ENV").empty()) return {.obstacle = "MISE_ENV selects further settings"};
  MiseSettings mise{.versions = words_in(variables.get("MISE_PYTHON_VERSION"))};
  Strings nearer_versions;
  for (const std::string& folder : folders_upward(files)) {
    for (const char* name :
         {".mise.local.toml", "mise.local.toml", ".mise.toml", "mise.toml", "mise/config.toml",
          ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"})
      mise.read(files, join_path(folder, name));
    if (mise.versions.empty()) mise.versions = in_tool_versions(files, join_path(folder, ".tool-versions"));
    if (mise.versions.empty() && nearer_versions.empty())
      nearer_versions = in_python_version(files, join_path(folder, ".python-version"));
  }
  const std::string user = setting("XDG_CONFIG_HOME", join_path(variables.get("HOME"), ".config"));
  mise.read(files,
            setting("MISE_GLOBAL_CONFIG_FILE", setting("MISE_CONFIG_DIR", user + "/mise") + "/config.toml"));
  mise.read(files, "/etc/mise/config.toml");
  if (mise.makes_venv) return {.obstacle = "mise's settings name a virtual environment"};
  if (has(mise.versions, "?")) return {.obstacle = "mise's settings are not understood"};
  if (!nearer_versions.empty() && nearer_versions != mise.versions && !mise.reads_python_version)
    return {.obstacle = "only some releases of mise read .python-version"};
  Strings versions = nearer_versions.empty() ? mise.versions : nearer_versions;
  versions.emplace_back("system");
  return choose(files, join_path(root, "installs/python"), versions);
}

}  // namespace ldwhy
