#include "python/shims.hpp"

#include "python/version_managers.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestShim = 16384;

// Of a script that does nothing but `exec /some/python "$@"`.
std::string wrapped_program(std::string_view script) {
  std::string program;
  for (const std::string_view line : tokens(script, "\n")) {
    auto words = tokens(line);
    if (words.empty() || words[0].starts_with('#') || words[0] == "set") continue;
    if (words[0] == "exec") words.erase(words.begin());
    if (!program.empty() || words.size() != 2 || words[1] != "\"$@\"") return "";
    program = replace_all(replace_all(words[0], "\"", ""), "'", "");
  }
  return is_absolute(program) && !has(program, '$') ? program : "";
}

// What a version manager calls `system`: the next of that name on PATH.
std::string next_on_path(const TargetSystem& system, const std::string& shim) {
  const FileTree& files = system.files;
  return find_in_folders(
      tokens(system.settings.variables.get("PATH"), ":"), base_name(shim),
      [&](const std::string& path) { return files.exists(path) && !files.are_neighbours(path, shim); });
}

[[noreturn]] void give_up(const FileTree& files, const std::string& shim, std::string_view why) {
  throw UnknownInterpreter(
      format("cannot tell which Python {} runs: {}; name its sys.executable with --python",
             files.to_user_path(shim), why));
}

std::string chosen_program(const TargetSystem& system, const std::string& shim, const PythonChoice& choice) {
  if (!choice.obstacle.empty()) give_up(system.files, shim, choice.obstacle);
  for (const std::string& prefix : choice.prefixes) {
    std::string path =
        prefix.empty() ? next_on_path(system, shim) : format("{}/bin/{}", prefix, base_name(shim));
    if (!path.empty() && system.files.exists(path)) return path;
  }
  give_up(system.files, shim, "no version that is selected has a program of that name");
}

// Empty if it is no shim.
std::string next_program(const TargetSystem& system, const std::string& path) {
  const FileTree& files = system.files;
  const std::string real = files.canonical(path);
  const std::string text = files.read_head(path, kLongestShim).or_empty();
  const std::string manager(directory_of(files.real_folder_of(path)));
  if (!text.starts_with("#!")) {
    // mise links each shim to itself, and other managers copy themselves.
    if (base_name(real) == "mise") return chosen_program(system, path, choice_of_mise(system, manager));
    const bool is_copy = base_name(directory_of(real)) == "shims";
    const bool is_link = base_name(files.real_folder_of(path)) == "shims" && !contains(base_name(real), "py");
    if (is_copy || is_link) give_up(files, path, "it is the shim of an unknown version manager");
    return "";
  }
  constexpr std::string_view kRoot = "export PYENV_ROOT=\"";
  if (const size_t root = text.find(kRoot); root != std::string::npos && contains(text, " exec ")) {
    const std::string folder(split(std::string_view(text).substr(root + kRoot.size()), "\"")[0]);
    return chosen_program(system, path, choice_of_pyenv(system, folder));
  }
  if (contains(text, "# asdf-plugin:")) return chosen_program(system, path, choice_of_asdf(system, manager));
  std::string program = wrapped_program(text);
  if (program.empty() || !files.exists(program)) give_up(files, path, "it is a wrapper script");
  return program;
}

}  // namespace

std::string interpreter_behind(const TargetSystem& system, const std::string& path) {
  constexpr int kMostShims = 8;
  std::string program = path;
  for (int i = 0; i < kMostShims; ++i) {
    std::string next = next_program(system, program);
    if (next.empty()) return program;
    program = std::move(next);
  }
  give_up(system.files, path, "its shims lead to each other");
}

}  // namespace ldwhy
