#include "diagnose/hosts/knowledge.hpp"

#include "diagnose/hosts/imported_files.hpp"
#include "diagnose/surroundings.hpp"
#include "formats/signatures.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/simulate.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

HostKnowledge::HostKnowledge(const Inventory& known, const CheckSettings& check_settings)
    : inventory(known), system(known.system), settings(check_settings), imports(known) {
  if (!settings.python.empty()) named_python = environment_named(system, settings.python);
}

HostKnowledge::~HostKnowledge() = default;

const HostKnowledge::Place& HostKnowledge::place_of(const std::string& path) const {
  return places_.get(directory_of(path), [&] {
    const std::string root = import_root_of(system.files, path);
    const auto describe = [&] { return environment_around(system, path); };
    return Place{is_site_folder(root) ? environments_.get(root, describe) : describe(), root};
  });
}

const std::optional<PythonEnvironment>& HostKnowledge::active_python(const std::string& version) const {
  return active_pythons_.get(version, [&] { return active_environment(system, version); });
}

const std::optional<PythonEnvironment>& HostKnowledge::active_python_for_windows(
    const std::string& version) const {
  return active_pythons_.get("windows " + version, [&] { return active_windows_python(system, version); });
}

Suppliers HostKnowledge::open_all(const Strings& paths) const {
  Suppliers files;
  std::unordered_map<const Binary*, size_t> positions;
  for (const std::string& path : paths) {
    const Binary* binary = system.open(path).or_empty();
    if (!binary || !binary->is_dynamic()) continue;
    const auto [entry, is_new] = positions.emplace(binary, files.size());
    if (is_new) files.push_back({path, binary, {std::string(binary->own_name())}});
    Supplier& known = files[entry->second];
    add_once(known.names, base_name(path));
    if (base_name(path) == binary->own_name()) known.path = path;
  }
  return files;
}

Suppliers HostKnowledge::files_in_folder(const std::string& home) const {
  constexpr size_t kNearDepth = 2;
  const std::string& root = place_of(join_path(home, "x")).import_root;
  Strings paths;
  const auto add = [&](const std::string& folder, size_t depth) {
    if (const FolderIndex* index = inventory.index(folder, depth)) append(paths, index->libraries);
  };
  if (!root.empty() && root != home) {
    add(top_entry(root, home), FolderIndex::kWholeTree);
    return open_all(paths);
  }
  add(home, root.empty() ? kNearDepth : 0);
  Suppliers files = open_all(paths);
  append(files, programs_in(home));
  if (const std::string parent(directory_of(home));
      base_name(home).starts_with("lib") && !is_common_ground(parent, system))
    append(files, programs_in(join_path(parent, "bin")));
  return files;
}

const Family& HostKnowledge::family_of(const std::string& path, const Binary& binary) const {
  const std::string home = system.files.real_folder_of(path);
  if (!place_of(path).environment || inventory.owners.in_environment(path).empty()) {
    static const Family kNone;
    if ((binary.is_for_windows() ? is_common_ground_on_windows : is_common_ground)(home, system) ||
        has(inventory.configured_folders(), home))
      return kNone;
    // All folders of one Python package share its files.
    const std::string& root = place_of(join_path(home, "x")).import_root;
    const std::string key = root.empty() || root == home ? home : top_entry(root, home) + '/';
    return *families_.get(key, [&] { return std::make_unique<Family>(files_in_folder(home)); });
  }
  const Package& package = inventory.owners.in_environment(path).front();
  return *families_.get(package.manifest, [&] {
    Strings paths;
    for (const RecordedFile& library : libraries_of(system.files, package)) paths.push_back(library.path);
    return std::make_unique<Family>(open_all(paths), package);
  });
}

const Suppliers& HostKnowledge::loaded_with(const std::string& path, const std::string& host) const {
  return loaded_.get(path + '\0' + host, [&] {
    Suppliers files;
    const Binary* binary = system.open(path).or_empty();
    if (!binary || !binary->is_dynamic()) return files;
    const bool is_program = binary->is_program();
    const auto process = simulate(system, is_program ? Scenario{.program = path} : Scenario{host, {{path}}});
    for (const LoadedObject* object : process->load_order) {
      if ((!is_program && object->stage == 0) || !object->binary->is_dynamic()) continue;
      files.push_back({object->path, object->binary, {object->names.begin(), object->names.end()}});
      add_once(files.back().names, object->binary->own_name());
    }
    return files;
  });
}

const Suppliers& HostKnowledge::programs_in(const std::string& folder) const {
  return programs_.get(folder, [&] {
    Suppliers programs;
    std::unordered_set<const Binary*> seen;
    for (const DirectoryEntry& entry : system.files.entries(folder).or_empty()) {
      if (contains(entry.name, ".so") || is_left_by_fix(entry.name)) continue;
      std::string path = join_path(folder, entry.name);
      const Binary* binary = entry.kind == FileKind::Regular ? system.open_if(path, has_elf_magic).or_empty()
                                                             : system.open(path).or_empty();
      if (binary && binary->is_dynamic() && binary->is_program() && seen.insert(binary).second)
        programs.push_back({std::move(path), binary});
    }
    return programs;
  });
}

const RequiredPackages& HostKnowledge::required_by(const Package& package,
                                                   const PythonEnvironment& environment,
                                                   const std::string& path) const {
  return required_.get(package.manifest, [&] {
    const PythonPlatform platform = platform_of(system, environment, path);
    const std::string key = format("{}?{}?{}?{}", environment.prefix, environment.release(), platform.machine,
                                   join(environment.module_folders(), "?"));
    const RequirementGraph& graph = *requirement_graphs_.get(
        key, [&] { return std::make_unique<RequirementGraph>(system.files, environment, platform); });
    return RequiredPackages{graph, package, graph.absent_requirements(package)};
  });
}

ImportedFiles& HostKnowledge::imported_files(const PythonEnvironment& environment,
                                             const std::string& path) const {
  const std::string& root = place_of(path).import_root;
  return *imported_files_.get(format("{}?{}", environment.interpreter, root),
                              [&] { return std::make_unique<ImportedFiles>(*this, environment, path); });
}

Strings private_folders_above(const FileTree& files, const std::string& path) {
  Strings folders;
  size_t kept = 0;
  for (std::string folder = files.real_folder_of(path); folder.size() > 1;
       folder = std::string(directory_of(folder))) {
    const std::string_view name = base_name(folder);
    const bool is_multiarch = contains(name, "-linux-") && base_name(directory_of(folder)) == "lib";
    if (is_multiarch || name == "lib" || name == "lib64" || name == "libexec") kept = folders.size();
    if (is_multiarch) break;
    folders.push_back(folder);
  }
  folders.resize(kept);
  return folders;
}

}  // namespace ldwhy
