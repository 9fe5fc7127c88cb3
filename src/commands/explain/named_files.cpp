#include "commands/explain/named_files.hpp"

#include "commands/explain/log_reading.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "os/native_paths.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"
#include "symbols/difference.hpp"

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

Strings folders_of_frames(const PastedError& error, const FileTree& files) {
  Strings folders;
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

NamedFiles::NamedFiles(const Checker& judge)
    : inventory(judge.inventory()), checker(judge), files(judge.system().files) {
  const std::string& named = judge.settings().python;
  python =
      named.empty() ? active_environment_if_known(judge.system()) : environment_named(judge.system(), named);
  if (python) site_folders_ = python->site_folders;
  if (const auto loader = judge.system().main_loader())
    bare_process_ = simulate(judge.system(), {.openings = {{loader->path}}});
  if (python && python->is_windows && !python->interpreter.empty())
    windows_process_ = simulate(judge.system(), {.program = python->interpreter});
}

const Binary* NamedFiles::binary_at(const std::string& path) const {
  const auto file = inventory.system.open(path);
  return file ? *file : nullptr;
}

std::string NamedFiles::file_named(const PastedError& error, const std::string& path) const {
  if (path.empty()) return "";
  for (size_t start = 0; error.lead.ends_with(path) && start + path.size() < error.lead.size(); ++start) {
    const bool starts_word = start == 0 || error.lead[start - 1] == ' ' || error.lead[start - 1] == '\'';
    if (starts_word && binary_at(error.lead.substr(start))) return error.lead.substr(start);
  }
  return binary_at(path) ? path : "";
}

std::string NamedFiles::from_windows(const std::string& path) const {
  constexpr std::string_view kSite = "site-packages/";
  if (std::string own = from_windows_path(inventory.system, path); files.exists(own)) return own;
  const size_t site = lowercase(path).rfind(kSite);
  if (site == std::string::npos || checker.settings().python.empty() || !python->is_windows) return "";
  for (const std::string& folder : site_folders_) {
    std::string found =
        find_ignoring_case(inventory.system.files, join_path(folder, path.substr(site + kSite.size())));
    if (!found.empty()) return found;
  }
  return "";
}

std::string NamedFiles::program_of(const PastedError& error) const {
  const std::string& name = error.program;
  const std::string_view line = std::string_view(error.context).substr(error.context.rfind('\n') + 1);
  std::string with_spaces(line.substr(0, line.find(':')));
  if (!name.empty() && with_spaces.ends_with(name) && has_slash(with_spaces) && binary_at(with_spaces))
    return with_spaces;
  if (name.empty() || has_slash(name)) return file_named(error, name);
  Strings folders = folders_of_path(inventory.system.settings.variables.get("PATH"));
  folders.emplace_back(".");
  return find_in_folders(folders, name, [&](const std::string& path) { return binary_at(path) != nullptr; });
}

Strings NamedFiles::libraries_below(const Strings& folders, size_t depth) const {
  Strings paths;
  for (const std::string& folder : folders) {
    if (const FolderIndex* index = inventory.index(folder, depth)) append(paths, index->libraries);
  }
  return paths;
}

Strings NamedFiles::files_in_context(const PastedError& error) const {
  const std::vector<std::string_view> words = words_before(error);
  Strings paths;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool is_given_to_ldd = i + 1 < words.size() && words[i + 1] == "ldd";
    const Binary* image =
        may_be_library(words[i]) || is_given_to_ldd ? binary_at(std::string(words[i])) : nullptr;
    if (image && !image->machine().empty()) add_once(paths, std::string(words[i]));
  }
  // Of the libraries beside the failing frame, the one that its statement names comes first.
  Strings beside = libraries_below(folders_of_frames(error, files), kPackageDepth);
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

Strings NamedFiles::files_of_module(const PastedError& error) const {
  Strings paths = libraries_below(folders_of_frames(error, files), kPackageDepth);
  append(paths, libraries_below(site_folders_, FolderIndex::kWholeTree));
  append(paths, libraries_below({"."}, 1));
  const std::string wanted = '/' + replace_all(error.symbol, ".", "/");
  std::erase_if(paths, [&](const std::string& path) {
    return !join_path(directory_of(files.absolute(path)), module_name(path)).ends_with(wanted);
  });
  return paths;
}

Strings NamedFiles::files_of_qt_plugin(const PastedError& error) const {
  Strings paths = libraries_below(site_folders_, FolderIndex::kWholeTree);
  std::erase_if(paths, [&](const std::string& path) {
    return !path.ends_with("/platforms/libq" + error.symbol + ".so");
  });
  return paths;
}

const Surroundings& NamedFiles::surroundings(const PastedError& error) const {
  // No file here says anything about another system's.
  const Process* process = (error.is_of_windows ? windows_process_ : bare_process_).get();
  if (error.is_of_macos || !process || !process->loader)
    return surroundings_.try_emplace("", inventory, "", [](const NearbyFile&) { return false; })
        .first->second;
  Strings homes = site_folders_;
  homes.emplace_back(".");
  if (const std::string file = file_named(error, error.object); !file.empty())
    homes.emplace_back(directory_of(file));
  return surroundings_
      .try_emplace((error.is_of_windows ? "windows " : "") + homes.back(), inventory, *process, homes)
      .first->second;
}

std::string_view NamedFiles::exported_as(const PastedError& error) const {
  const std::string& symbol = error.symbol;
  const bool is_cut = is_cut_short(symbol);
  if (!is_cxx(symbol) || (is_mangled(symbol) && !is_cut)) return symbol;
  const WantedName wanted(symbol);
  const NamePath path = name_path(symbol);
  const bool knows_runtime = !runtime_names_.empty();
  std::vector<std::string_view> offered;
  for (const NearbyFile& library : surroundings(error).libraries()) {
    const ExportIndex& index = inventory.exports_of(*library.binary);
    if (!is_cut) append(offered, index.with_leaf(wanted.leaf()));
    const bool may_hold_start =
        is_cut && (path.parts.empty() || index.count_within(std::span(path.parts).first(1)) > 0);
    // The standard library's names are abbreviated, so only their whole text can be compared.
    const bool is_runtime = !is_cut && !knows_runtime && link_name(*library.path) == "stdc++";
    if (!may_hold_start && !is_runtime) continue;
    library.binary->for_each_export([&](const Definition& found) {
      if (is_runtime) runtime_names_.emplace(replace_all(demangle(found.name), " ", ""), found.name);
      if (is_cut && found.name.starts_with(symbol)) offered.push_back(found.name);
    });
  }
  if (const auto found = runtime_names_.find(replace_all(symbol, " ", "")); found != runtime_names_.end())
    return found->second;
  const std::string_view name = wanted.nearest(offered, Difference::Ending, Difference::None);
  return name.empty() ? symbol : name;
}

}  // namespace ldwhy
