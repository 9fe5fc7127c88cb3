#include "diagnose/link/neighbourhood.hpp"

#include <set>

#include "diagnose/providers.hpp"
#include "knowledge/library_names.hpp"
#include "linker/find_inputs.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

constexpr size_t kWholeTree = 64;
constexpr size_t kMostObjectFiles = 5000;

std::vector<std::string> collect(const std::vector<const FolderIndex*>& folders,
                                 std::vector<std::string> FolderIndex::* list) {
  std::vector<std::string> paths;
  for (const FolderIndex* folder : folders) append(paths, folder->*list);
  return paths;
}

// Any file that includes a header has weak copies of its templates and inline functions.
bool is_inline_copy(const Candidate& candidate, std::string_view symbol) {
  if (!is_mangled(symbol) || is_toolchain_runtime(candidate.path) || is_named_after(symbol, candidate.path)) {
    return false;
  }
  const InputFile& file = *candidate.file;
  if (file.kind == Kind::Shared) {
    const auto index = file.image.dynamic->find_export(HashedName(without_version(symbol)));
    return file.image.dynamic->symbols.at(*index).binding != STB_GLOBAL && is_system_folder(candidate.path);
  }
  const ObjectFile* object = file.object ? &*file.object : nullptr;
  if (!object) {
    const Member& member =
        file.member_at(std::ranges::find(file.index(), symbol, &ArchiveSymbol::name)->member_offset);
    object = member.object ? &*member.object : nullptr;
  }
  if (!object) return true;
  const auto definition = std::ranges::find(object->symbols, symbol, &LinkSymbol::name);
  return definition == object->symbols.end() || (definition->weak && is_system_folder(candidate.path));
}

auto plausibility(const LinkInquiry& inquiry, const Candidate& candidate) {
  const std::string_view name = base_name(candidate.path);
  const bool is_archive = candidate.file->kind == Kind::Archive;
  const bool wants_archive = inquiry.settings.prefers_archives && !is_toolchain_runtime(name);
  const std::string twin =
      join_path(directory_of(candidate.path), format("lib{}.{}", link_name(name), is_archive ? "so" : "a"));
  const bool is_better_form = is_archive == wants_archive || !inquiry.files.exists(twin);
  const bool has_link_name =
      is_archive ||
      inquiry.files.exists(join_path(directory_of(candidate.path), format("lib{}.so", link_name(name))));
  return std::tuple(is_part_of_c_library(name), name.starts_with("libstdc++"), is_toolchain_runtime(name),
                    candidate.symbols.size(), is_named_after(candidate.symbols[0], name), has_link_name,
                    is_better_form, is_system_folder(candidate.path) ? ~link_name(name).size() : 0,
                    ~candidate.file->image.status.size);
}

}  // namespace

const Neighbourhood::Folders& Neighbourhood::folders() const {
  return folders_.get([&] {
    Folders found;
    const LinkTrace& trace = inquiry_.trace;
    const auto add = [&](const std::string& folder, size_t depth) {
      const FolderIndex* index = inquiry_.inventory.index(folder, depth);
      const bool is_installed = depth == 0 && is_system_folder(inquiry_.files.canonical(folder));
      if (index) add_once(is_installed ? found.installed : found.own, index);
    };
    for (const Input& input : trace.inputs) {
      if (input.named.origin) add_once(found.of_inputs, directory_of(input.path));
    }
    for (const std::string& folder : trace.search_folders) add(folder, 0);
    for (const std::string& folder : found.of_inputs) add(folder, 0);
    for (const std::string& tree : inquiry_.inventory.search_trees) add(tree, kWholeTree);
    if (!inquiry_.settings.build_tree.empty()) add(inquiry_.settings.build_tree, kWholeTree);
    // What lies where `ldwhy flags` happens to be run has nothing to do with a package.
    if (inquiry_.settings.embedded.empty()) add(trace.command.locate("."), 0);
    return found;
  });
}

Candidates Neighbourhood::usable(const std::vector<std::string>& paths) const {
  const LinkTrace& trace = inquiry_.trace;
  std::set<const InputFile*> seen{*inquiry_.cache.open(inquiry_.output_path())};
  for (const Input& input : trace.inputs) {
    if (!input.is_indirect) seen.insert(input.file);
  }
  const bool takes_shared = !inquiry_.is_fully_static();
  Candidates candidates;
  for (const std::string& path : paths) {
    const auto file = inquiry_.cache.open(path);
    if (!file || !seen.insert(*file).second || !fit_together(trace.machine, (*file)->header())) continue;
    const Kind kind = (*file)->kind;
    if (kind == Kind::Object || kind == Kind::Archive || (kind == Kind::Shared && takes_shared)) {
      candidates.push_back({path, *file});
    }
  }
  return candidates;
}

const Candidates& Neighbourhood::own_libraries() const {
  return own_libraries_.get([&] {
    std::vector<std::string> paths = collect(folders().own, &FolderIndex::libraries);
    std::erase_if(paths, [](const std::string& path) {
      return contains(path, ".cpython-") || contains(path, ".abi3.");
    });
    append(paths, collect(folders().own, &FolderIndex::archives));
    return usable(paths);
  });
}

Candidates Neighbourhood::own_objects() const {
  std::vector<std::string> paths = collect(folders().own, &FolderIndex::objects);
  paths.resize(std::min(paths.size(), kMostObjectFiles));
  Candidates objects = usable(paths);
  // That is another program's own.
  std::erase_if(objects, [](const Candidate& object) { return object.file->defines("main"); });
  return objects;
}

Candidates Neighbourhood::runtimes() const {
  std::vector<std::string> paths = collect(
      folders().installed, inquiry_.is_fully_static() ? &FolderIndex::archives : &FolderIndex::libraries);
  std::erase_if(paths, [](const std::string& path) {
    return !is_toolchain_runtime(format("lib{}.so", library_stem(path)));
  });
  return usable(paths);
}

Candidates Neighbourhood::installed_libraries() const {
  std::vector<std::string> paths = collect(folders().installed, &FolderIndex::libraries);
  std::erase_if(paths, [](const std::string& path) {
    return !base_name(path).starts_with("lib") || is_interposer(path);
  });
  return usable(paths);
}

Candidates Neighbourhood::installed_archives() const {
  std::vector<std::string> paths = collect(folders().installed, &FolderIndex::archives);
  // An archive with a shared twin only adds that library's hidden names.
  std::erase_if(paths, [&](const std::string& path) {
    const std::string twin = join_path(directory_of(path), format("lib{}.so", library_stem(path)));
    return is_interposer(path) || (!inquiry_.is_fully_static() && inquiry_.files.exists(twin));
  });
  return usable(paths);
}

Candidates Neighbourhood::dependencies() const {
  const LinkTrace& trace = inquiry_.trace;
  std::deque<std::pair<Input, const Input*>> pending;
  for (const Input& input : trace.inputs) {
    if (input.file->kind == Kind::Shared && input.named.origin && !input.is_indirect)
      pending.emplace_back(input, &input);
  }
  Candidates found;
  std::set<std::string_view> seen;
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [user, top] = pending.front();
    for (const Dependency& dependency : user.file->image.dynamic->dependencies) {
      if (seen.contains(dependency.name)) continue;
      auto path =
          find_dependency(inquiry_.cache, trace, user, dependency.name, inquiry_.environment.loader_folders);
      if (!path) path = join_path(directory_of(user.path), dependency.name);
      for (Candidate& candidate : usable({*path})) {
        if (candidate.file->kind != Kind::Shared) continue;
        seen.insert(dependency.name);
        candidate.needed_by = top;
        pending.emplace_back(Input{candidate.path, candidate.file, {}}, top);
        found.push_back(std::move(candidate));
      }
    }
  }
  return found;
}

Candidates Neighbourhood::copies_of(const Input& input) const {
  std::vector<std::string> paths = paths_starting_with(format("lib{}.", link_name(input.path)));
  std::erase_if(paths, [&](const std::string& path) { return link_name(path) != link_name(input.path); });
  return usable(paths);
}

std::vector<std::string> Neighbourhood::paths_starting_with(std::string_view prefix) const {
  std::vector<std::string> paths;
  for (const auto* indexes : {&folders().own, &folders().installed}) {
    for (const List list : {&FolderIndex::libraries, &FolderIndex::archives}) {
      for (const std::string& path : collect(*indexes, list)) {
        if (base_name(path).starts_with(prefix)) add_once(paths, path);
      }
    }
  }
  return paths;
}

const PcPackages& Neighbourhood::packages() const {
  return packages_.get([&] {
    std::vector<std::string> paths = collect(folders().own, &FolderIndex::pc_files);
    const auto add = [&](const std::string& folder) {
      if (const FolderIndex* index = inquiry_.inventory.index(folder, 0)) append(paths, index->pc_files);
    };
    for (const std::string& folder : folders().of_inputs) {
      for (const char* below : {"pkgconfig", "../share/pkgconfig"}) add(join_path(folder, below));
    }
    for (const std::string& folder : inquiry_.settings.pc_folders) add(folder);
    return PcPackages(inquiry_.files, paths);
  });
}

std::optional<std::string> Neighbourhood::pc_file_of(const std::string& archive) const {
  return archive.ends_with(".a") ? packages().describing(inquiry_.files.canonical(archive)) : std::nullopt;
}

std::vector<std::pair<std::string, std::vector<DeclaredDependency>>> Neighbourhood::declared_by(
    const std::string& archive) const {
  const auto pc_file = pc_file_of(archive);
  if (!pc_file) return {};
  return packages().closure(*pc_file);
}

Candidates Neighbourhood::declared_libraries(const std::string& archive) const {
  std::vector<std::string> paths;
  for (const auto& [name, route] : declared_by(archive)) {
    // The folders that the .pc file gives come before those of the link.
    std::vector<std::string> folders = packages().library_folders(route.back().file);
    append(folders, inquiry_.trace.search_folders);
    const size_t known = paths.size();
    for (auto folder = folders.begin(); folder != folders.end() && paths.size() == known; ++folder) {
      const FolderIndex* index = inquiry_.inventory.index(*folder, 0);
      if (!index || name == link_name(archive)) continue;
      for (const std::string& path : index->libraries_starting_with(format("lib{}.so", name)))
        paths.push_back(path);
      const std::string twin = join_path(*folder, format("lib{}.a", name));
      const bool may_embed = inquiry_.is_fully_static() || !is_part_of_c_library(twin);
      if (may_embed && inquiry_.files.exists(twin)) paths.push_back(twin);
    }
  }
  return usable(paths);
}

std::vector<std::string> Neighbourhood::cmake_files() const {
  std::vector<std::string> paths = collect(folders().own, &FolderIndex::cmake_files);
  for (const std::string& folder : folders().of_inputs) {
    if (const FolderIndex* index = inquiry_.inventory.index(join_path(folder, "cmake"), 1))
      append(paths, index->cmake_files);
  }
  return paths;
}

Candidates cover(const LinkInquiry& inquiry, Candidates candidates, const References& references) {
  std::unordered_set<std::string_view> hidden;
  for (const OpenReference& reference : references) {
    if (reference.is_hidden) hidden.insert(reference.symbol);
  }
  const Names symbols = symbols_of(references);
  for (Candidate& candidate : candidates) {
    std::ranges::copy_if(symbols, std::back_inserter(candidate.symbols), [&](std::string_view symbol) {
      return candidate.file->defines(symbol) && !is_inline_copy(candidate, symbol) &&
             (candidate.file->kind != Kind::Shared || !hidden.contains(symbol));
    });
  }
  Candidates chosen;
  for (;;) {
    std::erase_if(candidates, [](const Candidate& candidate) { return candidate.symbols.empty(); });
    if (candidates.empty()) return chosen;
    chosen.push_back(*std::ranges::max_element(
        candidates, {}, [&](const Candidate& candidate) { return plausibility(inquiry, candidate); }));
    const std::unordered_set<std::string_view> taken(chosen.back().symbols.begin(),
                                                     chosen.back().symbols.end());
    for (Candidate& candidate : candidates) {
      std::erase_if(candidate.symbols, [&](std::string_view symbol) { return taken.contains(symbol); });
    }
  }
}

}  // namespace ldwhy::linking
