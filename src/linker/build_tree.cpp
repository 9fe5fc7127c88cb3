#include "linker/build_tree.hpp"

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/command_words.hpp"
#include "linker/command.hpp"
#include "linker/driver_words.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/subprocess.hpp"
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

// Build systems wrap a link in other commands: `cd sub && : && cc … && cmake -E …`.
void add_links(const FileTree& files, const std::string& top, std::string directory, std::string_view script,
               const std::string& target, std::vector<BuildStep>& steps) {
  for (std::vector<std::string>& words : split_shell_commands(script)) {
    if (words[0] == "cd" && words.size() == 2)
      directory = is_absolute(words[1]) ? words[1] : join_path(directory, words[1]);
    const auto output = std::ranges::find(words, "-o");
    if (find_link_program(words).second == ProgramKind::Other || stops_before_link(words) ||
        std::distance(output, words.end()) < 2) {
      continue;
    }
    const std::string path =
        is_absolute(output[1]) ? output[1] : join_path(files.canonical(directory), output[1]);
    BuildStep step{target, relative_path(files.canonical(top), without_dots(path)), directory, {}};
    for (auto word = words.begin(); word != words.end() && step.target.empty(); ++word) {
      step.target = cmake_target_in(*word);
    }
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
              files.read(join_path(folder, "link.txt"))->bytes, cmake_target_in(folder + '/'), steps);
  }
  return steps;
}

std::vector<BuildStep> read_ninja_tree(const FileTree& files, const std::string& top) {
  SubprocessResult listing;
  for (const char* program : {"ninja", "ninja-build"}) {
    listing = run_subprocess({{program, "-t", "compdb", "-x"}, top});
    if (listing.start_error != ENOENT) break;
  }
  if (listing.start_error)
    throw UsageError(format("ninja, which reads {}: {}", top, std::strerror(listing.start_error)));
  const auto edges = nlohmann::json::parse(listing.out, nullptr, false);
  if (!listing.succeeded() || !edges.is_array()) {
    throw UsageError(format("ninja cannot list the commands of {}: {}", top, trim(listing.err)));
  }
  std::vector<BuildStep> steps;
  for (const auto& edge : edges) add_links(files, top, top, edge.value("command", ""), "", steps);
  return steps;
}

}  // namespace

bool BuildStep::is_called(std::string_view name) const {
  const std::string_view file = base_name(output);
  if (name == target || without_dots(name) == output || name == file) return true;
  // Meson names a file after its target: NAME, libNAME.so.1, NAME.cpython-311-x86_64-linux-gnu.so.
  return file.starts_with(format("{}.", name)) || file.starts_with(format("lib{}.so", name));
}

std::vector<BuildStep> read_build_tree(const FileTree& files, const std::string& top) {
  if (files.exists(join_path(top, "build.ninja"))) return read_ninja_tree(files, top);
  const auto folders = files.read(join_path(top, "CMakeFiles/TargetDirectories.txt"));
  if (folders) return read_makefile_tree(files, std::string(without_trailing_slashes(top)), folders->bytes);
  if (!files.is_directory(top)) throw UsageError(format("-p {}: no such folder", top));
  throw UsageError(
      format("-p {}: not the top of a build tree of CMake, Meson or Ninja. For another build system, "
             "pass its link command after --",
             top));
}

}  // namespace ldwhy::linking
