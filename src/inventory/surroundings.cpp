#include "inventory/surroundings.hpp"

#include "python/environment.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNearDepth = 3;

bool is_library_folder_name(std::string_view name) {
  return name == "lib" || name == "lib64" || name == "lib32";
}

}  // namespace

bool is_common_ground(const std::string& folder, const TargetSystem& system) {
  constexpr std::array kCommon{"/",     "/tmp",     "/var/tmp",   "/usr",     "/opt",     "/home",
                               "/root", "/usr/lib", "/usr/lib64", "/usr/bin", "/usr/sbin"};
  return has(kCommon, folder) || folder == system.settings.variables.get("HOME") ||
         (directory_of(folder) == "/usr/lib" && contains(folder, "-linux-"));
}

Surroundings::Surroundings(const Inventory& inventory, const Process& process, const std::string& subject)
    : inventory_(inventory), process_(process) {
  for (const std::string& tree : inventory.search_trees) add(tree, FolderIndex::kWholeTree, Zone::Own);
  add_own_places(subject);
  if (const std::string& host = process.program().path; base_name(host).starts_with("python")) {
    const std::string prefix =
        inventory.system.files.canonical(std::string(directory_of(directory_of(host))));
    for (const std::string& site : python_of_folder(inventory.system, prefix).site_folders)
      add(site, FolderIndex::kWholeTree, Zone::Own);
  }
  add_loader_places();
  add_usual_places();
}

void Surroundings::add(const std::string& folder, size_t depth, Zone zone) {
  const FolderIndex* index = inventory_.index(folder.empty() ? "." : folder, depth);
  if (index && std::ranges::find(places_, index, &Place::index) == places_.end())
    places_.push_back({index, zone});
}

void Surroundings::add_own_places(const std::string& subject) {
  const FileTree& files = inventory_.system.files;
  const std::string home = files.canonical(std::string(directory_of(subject)));
  const auto holds = [&](const std::string& folder, const char* name) {
    return files.exists(join_path(folder, name));
  };
  if (is_common_ground(home, inventory_.system)) return;
  add(home, kNearDepth, Zone::Own);
  for (std::string folder = home; !is_common_ground(folder, inventory_.system);
       folder = std::string(directory_of(folder))) {
    const std::string_view name = base_name(folder);
    const std::string parent(directory_of(folder));
    const bool is_top_package = holds(folder, "__init__.py") && !holds(parent, "__init__.py");
    if (is_top_package || name == "site-packages" || name == "dist-packages" ||
        holds(folder, "CMakeCache.txt") || holds(folder, "build.ninja")) {
      add(folder, FolderIndex::kWholeTree, Zone::Own);
    }
    if ((is_library_folder_name(name) || name == "bin" || name == "sbin" || name == "libexec") &&
        !is_common_ground(parent, inventory_.system)) {
      add(join_path(parent, "lib"), 2, Zone::Own);
      add(join_path(parent, "lib64"), 2, Zone::Own);
    }
    if (holds(folder, "conda-meta") || holds(folder, "pyvenv.cfg")) {
      const auto entries = files.list(join_path(folder, "lib"));
      for (const DirectoryEntry& entry : *entries) {
        if (entry.name.starts_with("python"))
          add(format("{}/lib/{}/site-packages", folder, entry.name), FolderIndex::kWholeTree, Zone::Own);
      }
      return;
    }
    if (parent == folder) return;
  }
}

void Surroundings::add_loader_places() {
  for (const std::string& folder : process_.folders_of({Rule::LibraryPath})) add(folder, 0, Zone::Loader);
  for (const LoadedObject& object : process_.objects) {
    for (const PathEntry& entry : object.run_path) add(entry.folder, 0, Zone::Loader);
    if (object.first_request) add(object.origin, 0, Zone::Loader);
  }
  for (const std::string& folder : process_.default_folders()) add(folder, 0, Zone::Loader);
  if (process_.is_musl()) return;
  for (const std::string& folder : inventory_.configured_folders()) add(folder, 0, Zone::Loader);
}

void Surroundings::add_usual_places() {
  const Variables& variables = inventory_.system.settings.variables;
  for (const LoadedObject& object : process_.objects) {
    const auto link =
        object.first_request ? inventory_.system.files.link_target(object.path) : IoResult<std::string>();
    if (has_slash(*link))
      add(std::string(directory_of(inventory_.system.files.canonical(object.path))), 0, Zone::Elsewhere);
  }
  for (const std::string_view prefix :
       {variables.get("CONDA_PREFIX"), variables.get("CUDA_HOME"), variables.get("CUDA_PATH"),
        std::string_view("/usr/local"), std::string_view("/usr/local/cuda")}) {
    if (prefix.empty()) continue;
    add(join_path(prefix, "lib"), 1, Zone::Elsewhere);
    add(join_path(prefix, "lib64"), 1, Zone::Elsewhere);
  }
  if (process_.is_musl()) return;
  for (const std::string& folder : process_.default_folders()) add(folder, 1, Zone::Elsewhere);
  add(format("/usr/lib/gcc/{}", triplet_of(process_.loader->machine())), 1, Zone::Elsewhere);
}

const std::vector<NearbyLibrary>& Surroundings::libraries() const {
  return libraries_.get([&] {
    std::vector<NearbyLibrary> found;
    std::unordered_map<const Binary*, size_t> positions;
    for (const auto& [index, zone] : places_) {
      const auto& binaries = index->library_binaries(inventory_.system);
      for (size_t i = 0; i < binaries.size(); ++i) {
        if (!binaries[i]) continue;
        const auto [entry, is_new] = positions.emplace(binaries[i], found.size());
        if (is_new) found.push_back({&index->libraries[i], binaries[i], zone});
        // Of a file's several names, its soname is the one that a loader would use.
        NearbyLibrary& library = found[entry->second];
        const std::string_view soname = binaries[i]->own_name();
        if (!is_new && base_name(*library.path) != soname && base_name(index->libraries[i]) == soname)
          library.path = &index->libraries[i];
      }
    }
    std::erase_if(found, [&](const NearbyLibrary& library) { return !could_load(library.binary); });
    return found;
  });
}

std::vector<NearbyLibrary> Surroundings::files_starting_with(std::string_view prefix) const {
  std::vector<NearbyLibrary> found;
  std::unordered_set<std::string_view> seen;
  for (const auto& [index, zone] : places_) {
    for (const std::string& path : index->libraries_starting_with(prefix)) {
      if (seen.insert(path).second) found.push_back({&path, *inventory_.system.open(path), zone});
    }
  }
  return found;
}

std::vector<NearbyLibrary> Surroundings::loadable_files_named(std::string_view name) const {
  std::vector<NearbyLibrary> found = files_starting_with(name);
  std::erase_if(found, [&](const NearbyLibrary& file) {
    return base_name(*file.path) != name || !could_load(file.binary);
  });
  return found;
}

std::vector<std::string> Surroundings::collect(std::vector<std::string> FolderIndex::* list,
                                               Zone farthest) const {
  std::vector<std::string> paths;
  std::unordered_set<std::string_view> seen;
  for (const auto& [index, zone] : places_) {
    if (zone > farthest) continue;
    for (const std::string& path : index->*list) {
      if (seen.insert(path).second) paths.push_back(path);
    }
  }
  return paths;
}

std::vector<std::string> Surroundings::pc_files() const {
  const Variables& variables = inventory_.system.settings.variables;
  std::vector<std::string> paths;
  const auto add_folders = [&](std::string_view list) {
    for (const std::string_view folder : tokens(list, ":")) {
      if (const FolderIndex* index = inventory_.index(std::string(folder), 0)) append(paths, index->pc_files);
    }
  };
  add_folders(variables.get("PKG_CONFIG_PATH"));
  append(paths, collect(&FolderIndex::pc_files, Zone::Own));
  add_folders(variables.get("PKG_CONFIG_LIBDIR"));
  add_folders(
      format("/usr/local/lib/{0}/pkgconfig:/usr/local/lib/pkgconfig:/usr/local/lib64/pkgconfig:/usr/local/"
             "share/pkgconfig:"
             "/usr/lib/{0}/pkgconfig:/usr/lib64/pkgconfig:/usr/lib/pkgconfig:/usr/share/pkgconfig",
             triplet_of(process_.loader->machine())));
  return paths;
}

}  // namespace ldwhy
