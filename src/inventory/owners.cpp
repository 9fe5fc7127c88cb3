#include "inventory/owners.hpp"

#include "inventory/system/databases.hpp"
#include "loader/windows/paths.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Manager = Package::Manager;

// NAME[-VERSION[-pyX.Y]].egg-info, or an .egg folder.
Package egg_at(const FileTree& files, const std::string& path) {
  const std::string info = path.ends_with(".egg") ? join_path(path, "EGG-INFO") : path;
  const auto parts = split(base_name(path).substr(0, base_name(path).rfind('.')), "-");
  Package egg{Manager::Pip, replace_all(parts[0], "_", "-"), parts.size() > 1 ? std::string(parts[1]) : "",
              join_path(info, "installed-files.txt")};
  const auto metadata =
      egg.version.empty() ? files.read(join_path(info, "PKG-INFO")).or_empty() : FileContent();
  for (const std::string_view line : tokens(metadata.bytes, "\r\n")) {
    if (egg.version.empty() && line.starts_with("Version:")) egg.version = trim(line.substr(8));
  }
  return egg;
}

std::optional<Package> package_from_entry(const FileTree& files, const std::string& folder,
                                          std::string_view entry, Manager manager) {
  const std::string path = join_path(folder, entry);
  if (manager == Manager::Pip && (entry.ends_with(".egg-info") || entry.ends_with(".egg")))
    return egg_at(files, path);
  const std::string_view stem = entry.substr(0, entry.rfind('.'));
  if (manager == Manager::Dpkg && entry.ends_with(".list"))
    return Package{manager, std::string(stem), "", path};
  // NAME-VERSION.dist-info, and NAME-VERSION-BUILD.json.
  const bool is_conda = manager == Manager::Conda && entry.ends_with(".json");
  if (!is_conda && (manager != Manager::Pip || !entry.ends_with(".dist-info"))) return std::nullopt;
  const std::string_view release = is_conda ? stem.substr(0, stem.rfind('-')) : stem;
  const size_t dash = release.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const std::string_view name = release.substr(0, dash);
  return Package{manager, is_conda ? std::string(name) : replace_all(name, "_", "-"),
                 std::string(release.substr(dash + 1)), is_conda ? path : join_path(path, "RECORD")};
}

bool record_lists(std::string_view record, const std::string& relative) {
  return without_byte_order_mark(record).starts_with(relative + ',') ||
         contains(record, '\n' + relative + ',') || contains(record, '"' + relative + "\",");
}

// As Windows reads it: in any case, and with either slash.
bool lists_for_windows(std::string_view record, const std::string& relative) {
  const std::string text = '\n' + replace_all(replace_all(lowercase(record), "\\\\", "/"), "\\", "/");
  return contains(text, '\n' + lowercase(relative) + ',') || contains(text, '"' + lowercase(relative) + '"');
}

std::string dpkg_version(const FileTree& files, std::string_view package) {
  const auto status = files.read("/var/lib/dpkg/status").or_empty();
  const std::string_view text = status.bytes;
  const std::string header = format("\nPackage: {}\n", package);
  const size_t stanza = text.starts_with(header.substr(1)) ? 0 : find_bytes(text, header);
  const size_t field = find_bytes(text, "\nVersion: ", stanza);
  if (field == std::string_view::npos) return "";
  const std::string_view value = text.substr(field + 10);
  return std::string(value.substr(0, value.find('\n')));
}

bool lists_file(const FileTree& files, std::string_view list, const std::string& ending,
                const std::string& path) {
  for (size_t hit = find_bytes(list, ending); hit != std::string_view::npos;
       hit = find_bytes(list, ending, hit + 1)) {
    const size_t start = list.rfind('\n', hit) + 1;
    const std::string listed(list.substr(start, hit + ending.size() - 1 - start));
    // A file that is lost is known by its folder.
    if (files.exists(path) ? files.is_same_file(listed, path)
                           : files.real_folder_of(listed) == files.real_folder_of(path))
      return true;
  }
  return false;
}

}  // namespace

std::vector<Package> packages_recorded_in(const FileTree& files, const std::string& folder, Manager manager) {
  std::vector<Package> packages;
  for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
    if (auto package = package_from_entry(files, folder, entry.name, manager))
      packages.push_back(std::move(*package));
  }
  return packages;
}

std::string installer_of(const FileTree& files, const Package& wheel) {
  const auto installer = files.read(join_path(directory_of(wheel.manifest), "INSTALLER")).or_empty();
  return lowercase(trim(installer.bytes));
}

bool is_installed_by_pip(const FileTree& files, const Package& wheel) {
  return matches_any_glob("pip uv poetry* pdm", installer_of(files, wheel));
}

bool is_installed_by_system(const FileTree& files, const Package& package) {
  return package.is_wheel() && is_within(package.manifest, "/usr") &&
         !is_within(package.manifest, "/usr/local") && !is_installed_by_pip(files, package);
}

const FileLists& Owners::manifests(const std::string& folder, Manager manager) const {
  return *manifests_.get(folder, [&] {
    if (manager != Manager::Rpm && manager != Manager::Apk && manager != Manager::Pacman)
      return std::make_unique<FileLists>(files_, packages_recorded_in(files_, folder, manager));
    std::vector<FileList> found;
    for (SystemPackage& package : installed_if_readable(files_, manager)) {
      const auto list = std::make_shared<const std::string>(std::move(package.file_list));
      found.push_back({static_cast<const Package&>(package), {*list, list}});
    }
    return std::make_unique<FileLists>(std::move(found));
  });
}

std::vector<Package> Owners::find_in_environment(const std::string& path) const {
  std::vector<Package> from_pip;
  for (std::string folder(directory_of(path)); folder.size() > 1;
       folder = std::string(directory_of(folder))) {
    const std::string relative = relative_path(folder, path);
    if (from_pip.empty()) {
      for (const FileList* list : manifests(folder, Manager::Pip).that_may_list(base_name(path))) {
        const auto& [package, content] = *list;
        if (package.is_egg() ? contains(content.bytes, "../" + relative + '\n')
                             : record_lists(content.bytes, relative))
          from_pip.push_back(package);
      }
    }
    std::vector<Package> from_conda;
    for (const FileList* list :
         manifests(join_path(folder, "conda-meta"), Manager::Conda).that_may_list(base_name(path))) {
      if (contains(list->content.bytes, '"' + relative + '"')) from_conda.push_back(list->package);
    }
    if (from_conda.empty()) continue;
    std::erase_if(from_pip, [&](const Package& wheel) { return !is_installed_by_pip(files_, wheel); });
    append(from_pip, from_conda);
    break;
  }
  if (!from_pip.empty() || !is_named_for_windows(path)) return from_pip;
  for (std::string folder(directory_of(path)); folder.size() > 1;
       folder = std::string(directory_of(folder))) {
    for (const auto* list :
         {&manifests(folder, Manager::Pip), &manifests(join_path(folder, "conda-meta"), Manager::Conda)}) {
      for (const auto& [package, content] : list->all) {
        if (lists_for_windows(content.bytes, relative_path(folder, path))) return {package};
      }
    }
  }
  return {};
}

std::optional<Package> Owners::find_in_system(const std::string& path) const {
  // With /usr merged, the list may spell the folder another way: match the name, then the file.
  const std::string ending = format("/{}\n", base_name(path));
  for (const Manager manager : {Manager::Dpkg, Manager::Rpm, Manager::Apk, Manager::Pacman}) {
    const std::string records = manager == Manager::Dpkg ? kDpkgLists : database_of(files_, manager);
    if (records.empty()) continue;
    for (const FileList* list : manifests(records, manager).that_may_list(base_name(path))) {
      const auto& [listed, content] = *list;
      if (!lists_file(files_, content.bytes, ending, path)) continue;
      if (manager != Manager::Dpkg) return listed;
      Package package = listed;
      package.name = listed.name.substr(0, listed.name.find(':'));
      package.version = dpkg_version(files_, package.name);
      return package;
    }
  }
  return std::nullopt;
}

const std::vector<Package>& Owners::in_environment(const std::string& path) const {
  return environment_owners_.get(path, [&] { return find_in_environment(files_.canonical(path)); });
}

std::optional<Package> Owners::of(const std::string& path, bool asks_system) const {
  if (path.empty()) return std::nullopt;
  if (const std::vector<Package>& packages = in_environment(path); !packages.empty()) return packages.front();
  if (!asks_system) return std::nullopt;
  return system_owners_.get(path, [&] { return find_in_system(files_.canonical(path)); });
}

}  // namespace ldwhy
