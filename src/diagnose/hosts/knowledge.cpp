#include "diagnose/hosts/knowledge.hpp"

#include "diagnose/surroundings.hpp"
#include "formats/signatures.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/simulate.hpp"
#include "python/windows/layout.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::vector<std::string_view> libraries_named_in(std::string_view constants) {
  constexpr size_t kLongestName = 255;
  const auto is_of_name = [](char c) { return is_identifier_char(c) || c == '-' || c == '+' || c == '.'; };
  std::vector<std::string_view> names;
  for (size_t end = find_bytes(constants, ".so"); end != std::string_view::npos;
       end = find_bytes(constants, ".so", end + 1)) {
    const std::string_view next = constants.substr(end + 3, 1);
    if (!next.starts_with('.') && !next.starts_with('\0')) continue;
    size_t start = end;
    while (start > 0 && end - start < kLongestName && is_of_name(constants[start - 1])) --start;
    if (start < end) names.push_back(link_name(constants.substr(start, end + 3 - start)));
  }
  return names;
}

}  // namespace

HostKnowledge::HostKnowledge(const Inventory& known, const CheckSettings& check_settings)
    : inventory(known), system(known.system), settings(check_settings), imports(known) {
  if (!settings.python.empty()) named_python = environment_named(system, settings.python);
}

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
  for (const std::string& path : paths) {
    const Binary* binary = system.open(path).or_empty();
    if (!binary || !binary->is_dynamic()) continue;
    auto known = std::ranges::find(files, binary, &Supplier::binary);
    if (known == files.end()) known = files.insert(known, {path, binary, {std::string(binary->own_name())}});
    add_once(known->names, base_name(path));
    if (base_name(path) == binary->own_name()) known->path = path;
  }
  return files;
}

Family HostKnowledge::family_in_folder(const std::string& home) const {
  constexpr size_t kNearDepth = 2;
  if (is_common_ground(home, system) || has(inventory.configured_folders(), home)) return {};
  const std::string& root = place_of(join_path(home, "x")).import_root;
  Strings paths;
  const auto add = [&](const std::string& folder, size_t depth) {
    if (const FolderIndex* index = inventory.index(folder, depth)) append(paths, index->libraries);
  };
  if (!root.empty() && root != home) {
    add(top_entry(root, home), FolderIndex::kWholeTree);
    return {.members = open_all(paths)};
  }
  add(home, root.empty() ? kNearDepth : 0);
  Family family{.members = open_all(paths)};
  append(family.members, programs_in(home));
  if (const std::string parent(directory_of(home));
      base_name(home).starts_with("lib") && !is_common_ground(parent, system))
    append(family.members, programs_in(join_path(parent, "bin")));
  return family;
}

const Family& HostKnowledge::family_of(const std::string& path, const Binary& binary) const {
  const std::string home = system.files.real_folder_of(path);
  if (!place_of(path).environment || inventory.owners.in_environment(path).empty()) {
    static const Family kNone;
    if (binary.is_for_windows() && is_common_ground_on_windows(home, system)) return kNone;
    return families_.get(home, [&] { return family_in_folder(home); });
  }
  const Package& package = inventory.owners.in_environment(path).front();
  return families_.get(package.manifest, [&] {
    Strings paths;
    for (const RecordedFile& library : libraries_of(system.files, package)) paths.push_back(library.path);
    return Family{package, open_all(paths)};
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

const std::vector<std::string_view>& HostKnowledge::libraries_named_by(const Binary& binary) const {
  return named_.get(&binary, [&] { return libraries_named_in(constants_of_opener(binary)); });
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
    return follow_requirements(system.files, package, environment, platform_of(system, environment, path));
  });
}

std::string_view constants_of_opener(const Binary& binary) {
  const auto opens = [](const Import& symbol) { return has(kOpeningFunctions, symbol.name); };
  return has_import(binary, opens) ? binary.section(".rodata") : "";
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
