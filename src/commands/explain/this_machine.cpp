#include "commands/explain/this_machine.hpp"

#include "commands/explain/refine.hpp"
#include "loader/simulate.hpp"
#include "python/environment.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFrames = 3;
constexpr size_t kPackageDepth = 3;

// The words of the context, nearest first. A traceback quotes its paths, so these may hold spaces.
std::vector<std::string_view> words_before(const PastedError& error) {
  std::vector<std::string_view> words;
  for (const std::string_view line : tokens(error.context, "\n")) {
    append(words, tokens(line, " ':,;()[]<>="));
    append(words, tokens(line, "':"));
  }
  std::ranges::reverse(words);
  return words;
}

std::vector<std::string> folders_of_frames(const PastedError& error, const FileTree& files) {
  std::vector<std::string> folders;
  for (const std::string_view word : words_before(error)) {
    const bool is_frame = word.ends_with(".py") || word.ends_with(".js");
    const bool is_machinery = contains(word, "/importlib/") || contains(word, "/ctypes/");
    if (is_frame && !is_machinery && folders.size() < kMostFrames && files.exists(std::string(word)))
      add_once(folders, std::string(directory_of(word)));
  }
  return folders;
}

std::string_view module_name(std::string_view path) {
  return base_name(path).substr(0, base_name(path).find('.'));
}

}  // namespace

ThisMachine::ThisMachine(const Checker& judge)
    : inventory(judge.inventory()), checker(judge), files(judge.system().files) {
  const std::string& python = judge.settings().python;
  const auto environment =
      python.empty() ? active_environment(judge.system()) : environment_named(judge.system(), python);
  if (environment) site_folders_ = environment->site_folders;
}

const Image* ThisMachine::image_at(const std::string& path) const {
  return path.empty() ? nullptr : *elf_of(inventory.system).images.open(path);
}

std::string ThisMachine::file_named(const PastedError& error, const std::string& path) const {
  if (path.empty()) return "";
  for (size_t start = 0; error.lead.ends_with(path) && start + path.size() < error.lead.size(); ++start) {
    const bool starts_word = start == 0 || error.lead[start - 1] == ' ' || error.lead[start - 1] == '\'';
    if (starts_word && image_at(error.lead.substr(start))) return error.lead.substr(start);
  }
  return image_at(path) ? path : "";
}

std::string ThisMachine::program_of(const PastedError& error) const {
  const std::string& name = error.program;
  const std::string_view line = std::string_view(error.context).substr(error.context.rfind('\n') + 1);
  std::string with_spaces(line.substr(0, line.find(':')));
  if (!name.empty() && with_spaces.ends_with(name) && has_slash(with_spaces) && image_at(with_spaces))
    return with_spaces;
  if (name.empty() || has_slash(name)) return file_named(error, name);
  for (const std::string_view folder : tokens(inventory.system.settings.variables.get("PATH"), ":")) {
    if (std::string path = join_path(folder, name); image_at(path)) return path;
  }
  return image_at(name) ? "./" + name : "";
}

std::vector<std::string> ThisMachine::libraries_below(const std::vector<std::string>& folders,
                                                      size_t depth) const {
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    if (const FolderIndex* index = inventory.index(folder, depth)) append(paths, index->libraries);
  }
  return paths;
}

std::vector<std::string> ThisMachine::files_in_context(const PastedError& error) const {
  const std::vector<std::string_view> words = words_before(error);
  std::vector<std::string> paths;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_given_to_ldd = i + 1 < words.size() && words[i + 1] == "ldd";
    const Image* image =
        may_be_library(words[i]) || is_given_to_ldd ? image_at(std::string(words[i])) : nullptr;
    if (image && image->header) add_once(paths, std::string(words[i]));
  }
  // Of the libraries beside the failing frame, the one that its statement names comes first.
  std::vector<std::string> beside = libraries_below(folders_of_frames(error, files), kPackageDepth);
  const std::vector<std::string_view> names = tokens(error.context, " \n'.,()/");
  const auto distance = [&](const std::string& path) {
    return std::find(names.rbegin(), names.rend(), module_name(path)) - names.rbegin();
  };
  std::ranges::stable_sort(beside, {}, distance);
  append(paths, beside);
  for (const std::string& path : libraries_below(site_folders_, 0)) {
    if (has(names, module_name(path))) paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> ThisMachine::files_of_module(const PastedError& error) const {
  std::vector<std::string> paths = libraries_below(folders_of_frames(error, files), kPackageDepth);
  append(paths, libraries_below(site_folders_, FolderIndex::kWholeTree));
  append(paths, libraries_below({"."}, 1));
  const std::string wanted = '/' + replace_all(error.symbol, ".", "/");
  std::erase_if(paths, [&](const std::string& path) {
    return !join_path(directory_of(files.absolute(path)), module_name(path)).ends_with(wanted);
  });
  return paths;
}

std::string ThisMachine::loader_path() const {
  return inventory.system.main_loader().value_or(InstalledLoader()).path;
}

const std::vector<NearbyLibrary>& ThisMachine::libraries() const {
  return libraries_.get([&] {
    std::vector<NearbyLibrary> found;
    const std::string loader = loader_path();
    if (loader.empty()) return found;
    const auto process = simulate(inventory.system, {.openings = {{loader}}});
    std::vector<std::string> homes = site_folders_;
    homes.emplace_back(".");
    std::unordered_set<const Binary*> seen;
    for (const std::string& home : homes) {
      const Surroundings surroundings(inventory, *process, join_path(home, "log"));
      for (const NearbyLibrary& library : surroundings.libraries()) {
        if (seen.insert(library.binary).second) found.push_back(library);
      }
    }
    std::ranges::stable_sort(found, {}, &NearbyLibrary::zone);
    return found;
  });
}

std::vector<Finding> ThisMachine::findings_for_opening(const std::string& name) const {
  const std::string loader = loader_path();
  if (loader.empty()) return {};
  // The last opening chooses the stand-in program's loader.
  return checker.judge(Plan{{.openings = {{name}, {loader}}}}, Depth::Full).findings;
}

std::optional<Package> ThisMachine::owner(const std::string& path) const {
  const auto& packages = inventory.owners.in_environment(path);
  return packages.empty() ? inventory.owners.in_dpkg(path) : packages.front();
}

std::string ThisMachine::describe(const std::string& path) const {
  const auto package = owner(path);
  return package ? format("{} ({})", files.shown(path), package->describe()) : files.shown(path);
}

}  // namespace ldwhy
