#include "linker/build_tree.hpp"

#include <nlohmann/json.hpp>

#include "linker/driver_words.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

// CMake keeps a target's objects in CMakeFiles/NAME.dir.
std::string cmake_target_in(std::string_view path) {
  constexpr std::string_view kStart = "CMakeFiles/";
  const size_t start = path.rfind(kStart, path.find(".dir/"));
  if (start == std::string_view::npos) return "";
  path.remove_prefix(start + kStart.size());
  return std::string(path.substr(0, path.find(".dir/")));
}

// One that goes through an unknown wrapper is kept, to be refused by name.
bool is_link(const Strings& words, std::string_view output) {
  if (stops_before_link(words)) return false;
  if (find_link_program(words).second != ProgramKind::Other) return true;
  const auto is_compiled = [](const std::string& word) {
    return matches_any_glob("*.dir/*.o *.p/*.o @*.dir/*.rsp", word);
  };
  const bool is_loadable = !contains(base_name(output), ".") || matches_any_glob("*.so *.so.*", output);
  return is_loadable && std::ranges::any_of(words, is_compiled);
}

// As the launcher of ldwhy_link_by_name() does it.
void add_kit_libraries(Strings& words) {
  if (words.size() < 2 || base_name(words[1]) != "link-exactly.sh") return;
  for (size_t i = 0, count = words.size(); i < count; ++i) {
    if (matches_glob("-L*/ldwhy-flags/*", words[i]))
      append(words, {"-Wl,--as-needed", format("@{}/flags", words[i].substr(2))});
  }
}

// Build systems wrap a link in other commands: `cd sub && : && cc … && cmake -E …`.
void add_links(const FileTree& files, const std::string& top, std::string directory, std::string_view script,
               const std::string& target, std::vector<BuildStep>& steps) {
  for (Strings& words : split_shell_commands(script)) {
    if (words[0] == "cd" && words.size() == 2) directory = seen_from(directory, words[1]);
    const auto output = std::ranges::find(words, "-o");
    if (std::distance(output, words.end()) < 2 || !is_link(words, output[1])) continue;
    const std::string path = seen_from(files.canonical(directory), output[1]);
    BuildStep step{target, relative_path(files.canonical(top), without_dots(path)), directory, {}};
    for (auto word = words.begin(); word != words.end() && step.target.empty(); ++word) {
      step.target = cmake_target_in(*word);
    }
    add_kit_libraries(words);
    step.command = std::move(words);
    steps.push_back(std::move(step));
  }
}

std::vector<BuildStep> read_makefile_tree(const FileTree& files, const std::string& top,
                                          std::string_view folders) {
  std::vector<BuildStep> steps;
  const std::vector<std::string_view> lines = tokens(folders, "\r\n");
  // The folders are listed where they were made; the tree may have been copied since.
  std::string_view first_top;
  for (const std::string_view line : lines) {
    const std::string_view owner = directory_of(directory_of(line));
    if (first_top.empty() || owner.size() < first_top.size()) first_top = owner;
  }
  for (const std::string_view line : lines) {
    const std::string folder = top + std::string(line.substr(first_top.size()));
    add_links(files, top, std::string(directory_of(directory_of(folder))),
              files.read_if_present(join_path(folder, "link.txt")).bytes, cmake_target_in(folder + '/'),
              steps);
  }
  // A target of the default build is a prerequisite of some `all`.
  if (const auto rules = files.read(join_path(top, "CMakeFiles/Makefile2"))) {
    for (BuildStep& step : steps) {
      step.is_built_by_default = std::ranges::any_of(tokens(rules->bytes, "\n"), [&](std::string_view line) {
        return contains(line, "all: ") && line.ends_with(format("CMakeFiles/{}.dir/all", step.target));
      });
    }
  }
  return steps;
}

Subprocess find_ninja(const FileTree& files, const Toolchain& toolchain, const std::string& top) {
  LinkCommand command(files, {}, top);
  command.examined.sources = {top};
  for (const char* name : {"ninja", "ninja-build"}) {
    if (!toolchain.trust_for(command).look_up(name).empty()) return toolchain.program_of(command, name);
  }
  throw UsageError(format("ninja, which reads {}, is not installed", top));
}

std::vector<BuildStep> read_ninja_tree(const FileTree& files, const Toolchain& toolchain,
                                       const std::string& top) {
  Subprocess ninja = find_ninja(files, toolchain, top);
  Subprocess graph = ninja;
  append(graph.command, {"-t", "graph"});
  append(ninja.command, {"-t", "compdb", "-x"});
  const SubprocessResult& listing = toolchain.ask(ninja);
  if (listing.start_error)
    throw UsageError(format("ninja, which reads {}: {}", top, std::strerror(listing.start_error)));
  const auto edges = nlohmann::json::parse(listing.out, nullptr, false);
  if (!listing.succeeded() || !edges.is_array()) {
    throw UsageError(format("ninja cannot list the commands of {}: {}", top, trim(listing.err)));
  }
  std::vector<BuildStep> steps;
  for (const auto& edge : edges) add_links(files, top, top, edge.value("command", ""), "", steps);
  const SubprocessResult& defaults = toolchain.ask(graph);
  for (BuildStep& step : steps)
    step.is_built_by_default =
        !defaults.succeeded() || contains(defaults.out, format("label=\"{}\"", step.output));
  return steps;
}

}  // namespace

bool BuildStep::is_called(std::string_view name) const {
  const std::string_view file = base_name(output);
  if (name == target || without_dots(name) == output || name == file) return true;
  // Meson names a file after its target: NAME, libNAME.so.1, NAME.cpython-311-x86_64-linux-gnu.so.
  return file.starts_with(format("{}.", name)) || file.starts_with(format("lib{}.so", name));
}

std::vector<BuildStep> read_build_tree(const FileTree& files, const Toolchain& toolchain,
                                       const std::string& top) {
  if (files.exists(join_path(top, "build.ninja"))) return read_ninja_tree(files, toolchain, top);
  const auto folders = files.read(join_path(top, "CMakeFiles/TargetDirectories.txt"));
  if (folders) return read_makefile_tree(files, std::string(without_trailing_slashes(top)), folders->bytes);
  if (!files.is_directory(top)) throw UsageError(format("-p {}: no such folder", top));
  throw UsageError(
      format("-p {}: not the top of a build tree of CMake, Meson or Ninja. For another build system, "
             "pass its link command after --",
             top));
}

}  // namespace ldwhy::linking
