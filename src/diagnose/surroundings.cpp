#include "diagnose/surroundings.hpp"

#include <ranges>

#include "knowledge/library_names.hpp"
#include "loader/windows/paths.hpp"
#include "python/environment.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

bool is_common_ground(const std::string& folder, const TargetSystem& system) {
  constexpr std::array kCommon{"/",     "/tmp",     "/var/tmp",   "/usr",     "/opt",     "/home",
                               "/root", "/usr/lib", "/usr/lib64", "/usr/bin", "/usr/sbin"};
  if (is_outside_root(folder)) return is_common_ground(system.files.to_user_path(folder), system);
  return has(kCommon, folder) || folder == system.settings.variables.get("HOME") ||
         (directory_of(folder) == "/usr/lib" && contains(folder, "-linux-"));
}

bool is_common_ground_on_windows(const std::string& folder, const TargetSystem& system) {
  if (is_outside_root(folder)) return is_common_ground_on_windows(system.files.to_user_path(folder), system);
  const auto parts = tokens(folder, "/");
  const bool has_drive = !parts.empty() && has(parts[0], ':');
  const auto below = std::span(parts).subspan(has_drive);
  if (below.empty() || is_common_ground(folder, system)) return true;
  const std::string top = lowercase(below[0]);
  if (top != "users") return top == "windows" || (below.size() == 1 && top.starts_with("program"));
  return below.size() <= 2 ||
         (below.size() == 3 && matches_any_glob("Desktop Documents Downloads AppData", below[2]));
}

Surroundings::Surroundings(const Inventory& inventory, std::string machine,
                           std::function<bool(const NearbyFile&)> suits)
    : inventory_(inventory), machine_(std::move(machine)), suits_(std::move(suits)) {
  for (const std::string& tree : inventory.search_trees) add(tree, FolderIndex::kWholeTree, Zone::Own);
}

Surroundings::Surroundings(const Inventory& inventory, const Process& process, const Strings& homes)
    : Surroundings(inventory, process.loader->machine(), [&process](const NearbyFile& file) {
        const bool is_for_linker = file.path->ends_with(".a") || file.path->ends_with(".o");
        return is_for_linker ? file.binary->fits_with(*process.loader) : process.could_load(*file.binary);
      }) {
  is_for_windows_ = process.is_windows();
  const FileTree& files = inventory.system.files;
  for (const std::string& home : homes) add_home(files.canonical(home));
  const auto is_apart = [&](const std::string& folder) { return !is_common(folder); };
  places_.emplace_back(&inventory.index_of_package(is_for_windows_ ? "windows" : "", is_apart), Zone::Own);
  if (const std::string& host = process.program().path; base_name(host).starts_with("python")) {
    const std::string prefix = files.real_folder_of(directory_of(host));
    for (const std::string& site : python_of_folder(inventory.system, prefix).site_folders)
      add(site, FolderIndex::kWholeTree, Zone::Own);
  }
  if (is_for_windows_) {
    add_windows_places(process, homes);
  } else {
    add_places_of(process);
  }
}

void Surroundings::add(const std::string& folder, size_t depth, Zone zone) {
  const FolderIndex* index = inventory_.index(folder.empty() ? "." : folder, depth);
  if (index && !has(std::views::keys(places_), index)) places_.emplace_back(index, zone);
}

bool Surroundings::is_common(const std::string& folder) const {
  return (is_for_windows_ ? is_common_ground_on_windows : is_common_ground)(folder, inventory_.system);
}

void Surroundings::add_home(const std::string& home) {
  const TargetSystem& system = inventory_.system;
  if (!is_common(home)) add(home, kNearDepth, Zone::Own);
  for (std::string folder = home; !is_common(folder);) {
    const auto holds = [&](const char* name) { return system.files.exists(join_path(folder, name)); };
    const std::string parent(directory_of(folder));
    if (is_top_of_packages(system.files, folder) || holds("CMakeCache.txt") || holds("build.ninja"))
      add(folder, FolderIndex::kWholeTree, Zone::Own);
    if (matches_any_glob("lib lib64 lib32 libexec bin sbin", base_name(folder)) && !is_common(parent)) {
      for (const char* name : {"lib", "lib64"}) add(join_path(parent, name), 2, Zone::Own);
    }
    if (holds("conda-meta") || holds("pyvenv.cfg")) {
      for (const std::string& site : python_of_folder(system, folder).site_folders) {
        if (is_within(site, folder)) add(site, FolderIndex::kWholeTree, Zone::Own);
      }
      return;
    }
    if (has(inventory_.scanned_trees, folder)) add_once(scanned_trees_, folder);
    if (std::exchange(folder, parent) == parent) return;
  }
}

void Surroundings::add_places_of(const Process& process) {
  const FileTree& files = inventory_.system.files;
  for (const std::string& folder : process.folders_of({Rule::LibraryPath})) add(folder, 0, Zone::Searched);
  for (const LoadedObject& object : process.objects) {
    for (const PathEntry& entry : object.run_path) add(entry.folder, 0, Zone::Searched);
    if (object.first_request) add(object.origin, 0, Zone::Searched);
  }
  for (const std::string& folder : process.default_folders()) add(folder, 0, Zone::Searched);
  if (!process.is_musl()) {
    for (const std::string& folder : inventory_.configured_folders()) add(folder, 0, Zone::Searched);
  }
  for (const LoadedObject& object : process.objects) {
    const auto link = object.first_request ? files.link_target(object.path) : IoResult<std::string>();
    if (link && has_slash(*link))
      add(std::string(directory_of(files.canonical(object.path))), 0, Zone::Elsewhere);
  }
  const Variables& variables = inventory_.system.settings.variables;
  for (const std::string_view prefix :
       {variables.get("CONDA_PREFIX"), variables.get("CUDA_HOME"), variables.get("CUDA_PATH"),
        std::string_view("/usr/local"), std::string_view("/usr/local/cuda")}) {
    if (prefix.empty()) continue;
    for (const char* name : {"lib", "lib64"}) add(join_path(prefix, name), 1, Zone::Elsewhere);
  }
  if (process.is_musl()) return;
  for (const std::string& folder : process.default_folders()) add(folder, 1, Zone::Elsewhere);
  add(format("/usr/lib/gcc/{}", triplet_of(machine_)), 1, Zone::Elsewhere);
}

void Surroundings::add_windows_places(const Process& process, const Strings& homes) {
  const TargetSystem& system = inventory_.system;
  // Without a run path, a file's libraries often lie in a folder beside its own.
  for (const std::string& home : homes) {
    const std::string real = system.files.canonical(home);
    const std::string parent(directory_of(real));
    if (is_common(real) || is_common(parent)) continue;
    add(parent, 0, Zone::Own);
    for (const DirectoryEntry& entry : system.files.entries(parent).or_empty()) {
      if (matches_any_glob("bin lib libs dll dlls", lowercase(entry.name)))
        add(join_path(parent, entry.name), 0, Zone::Own);
    }
    add(real + ".libs", 0, Zone::Own);
  }
  for (const LoadedObject& object : process.objects) {
    if (!object.origin.empty() && !is_common(object.origin)) add(object.origin, 0, Zone::Searched);
  }
  for (const Rule rule : {Rule::AddedFolder, Rule::PathVariable}) {
    for (const std::string& folder : process.folders_of({rule})) {
      if (!is_common(folder)) add(folder, 0, Zone::Searched);
    }
  }
  const Variables& variables = system.settings.variables;
  for (const auto& [variable, below] :
       {std::pair("CONDA_PREFIX", "Library/bin"), std::pair("CUDA_PATH", "bin")}) {
    if (!variables.get(variable).empty())
      add(join_path(from_windows_path(system, variables.get(variable)), below), 1, Zone::Elsewhere);
  }
}

// Takes each file once.
class Surroundings::LibraryList {
 public:
  explicit LibraryList(const Surroundings& surroundings) : surroundings_(surroundings) {}

  NearbyFiles found;

  void add(const NearbyFile& file) {
    if (!surroundings_.could_use(file)) return;
    const auto [entry, is_new] = positions_.emplace(file.binary, found.size());
    if (is_new) return found.push_back(file);
    // Of a file's several names, its soname is the one that a loader would use.
    NearbyFile& known = found[entry->second];
    const std::string_view soname = file.binary->own_name();
    if (base_name(*known.path) != soname && base_name(*file.path) == soname) known.path = file.path;
  }

 private:
  const Surroundings& surroundings_;
  std::unordered_map<const Binary*, size_t> positions_;
};

const NearbyFiles& Surroundings::libraries() const {
  return libraries_ ? *libraries_ : libraries_.emplace(nearest_libraries(std::numeric_limits<size_t>::max()));
}

NearbyFiles Surroundings::nearest_libraries(size_t count) const {
  LibraryList list(*this);
  for (const auto& [index, zone] : places_) {
    for (size_t i = 0; i < index->libraries.size() && list.found.size() <= count; ++i)
      list.add({&index->libraries[i], index->opened_libraries(inventory_.system).binaries[i], zone});
  }
  list.found.resize(std::min(list.found.size(), count));
  return std::move(list.found);
}

NearbyFiles Surroundings::defining(HashedNames names) const {
  if (names.empty()) return {};
  LibraryList list(*this);
  for (const auto& [index, zone] : places_) {
    const Definers& opened = index->opened_libraries(inventory_.system);
    for (const uint32_t i : opened.of_any(names)) list.add({&index->libraries[i], opened.binaries[i], zone});
  }
  return std::move(list.found);
}

NearbyFiles Surroundings::starting_with(std::string_view prefix) const {
  NearbyFiles found;
  NameSet seen;
  for (const auto& [index, zone] : places_) {
    for (const std::string& path :
         is_for_windows_ ? index->libraries : index->libraries_starting_with(prefix)) {
      if (is_for_windows_ && !lowercase(base_name(path)).starts_with(lowercase(prefix))) continue;
      if (seen.insert(path).second) found.push_back({&path, inventory_.open(path), zone});
    }
    for (const std::string& path : index->archives) {
      if (base_name(path).starts_with(prefix) && seen.insert(path).second)
        found.push_back({&path, inventory_.open(path), zone});
    }
  }
  return found;
}

NearbyFiles Surroundings::named(std::string_view name) const {
  NearbyFiles found = starting_with(name);
  std::erase_if(found, [&](const NearbyFile& file) {
    return base_name(*file.path).size() != name.size() || !could_use(file) ||
           is_link_time_stub(inventory_.system.files.canonical(*file.path));
  });
  return found;
}

std::string Surroundings::broken_link(std::string_view name) const {
  const FileTree& files = inventory_.system.files;
  for (const NearbyFile& file : starting_with(name)) {
    if (file.zone == Zone::Searched && base_name(*file.path) == name && !files.exists(*file.path))
      return *file.path;
  }
  return "";
}

NearbyFiles Surroundings::named_in_scanned_trees(std::string_view name) const {
  Surroundings trees(inventory_, machine_, suits_);
  trees.is_for_windows_ = is_for_windows_;
  for (const std::string& tree : scanned_trees_) trees.add(tree, FolderIndex::kWholeTree, Zone::Own);
  return trees.named(name);
}

NearbyFiles Surroundings::listed(List list, Zone farthest) const {
  NearbyFiles found;
  NameSet seen;
  for (const auto& [index, zone] : places_) {
    if (zone > farthest) continue;
    for (const std::string& path : index->*list) {
      if (seen.insert(path).second) found.push_back({&path, nullptr, zone});
    }
  }
  return found;
}

PkgConfig& Surroundings::pkg_config() const {
  if (pkg_config_) return *pkg_config_;
  Strings folders = pc_folders;
  for (const NearbyFile& file : listed(&FolderIndex::pc_files, Zone::Own))
    add_once(folders, directory_of(*file.path));
  return pkg_config_.emplace(inventory_.system.files, inventory_.system.settings.variables, machine_,
                             folders);
}

}  // namespace ldwhy
