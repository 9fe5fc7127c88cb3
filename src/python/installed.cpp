#include "python/installed.hpp"

#include "files/walk.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "loader/windows/paths.hpp"
#include "python/modules.hpp"
#include "python/package_tool.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

template <class Value, class Compute>
const Value& remembered(std::map<const Package*, Value>& known, const Package& package,
                        const Compute& compute) {
  const auto found = known.find(&package);
  return found == known.end() ? known.emplace(&package, compute()).first->second : found->second;
}

Strings paths_of(const RememberingTree& files, const PythonEnvironment& python, const Package& package,
                 bool only_libraries) {
  Strings paths;
  for (RecordedFile& file : files_of(files, package, only_libraries)) {
    const bool is_dll = is_dll_name(file.path);
    // Another system's libraries are data.
    const bool is_data = python.is_windows ? !is_dll && !ModuleFile(file.path).is_tagged()
                                           : is_dll && !python.interpreter.empty();
    if (only_libraries && is_data) continue;
    const bool may_differ = python.is_windows && (is_dll || file.path.ends_with("/__init__.py"));
    std::string found = may_differ ? find_ignoring_case(files, file.path) : "";
    paths.push_back(std::move(found.empty() ? file.path : found));
  }
  return paths;
}

// A wheel that was merely unpacked names no installer, and no record of conda's lists it.
bool is_unclaimed(const FileTree& files, const Package& wheel, const std::vector<Package>& packages) {
  const std::string_view folder = base_name(directory_of(wheel.manifest));
  return folder.ends_with(".dist-info") && installer_of(files, wheel).empty() &&
         std::ranges::none_of(packages, [&](const Package& other) {
           return other.is_conda() && contains(files.read(other.manifest).or_empty().bytes, folder);
         });
}

}  // namespace

InstalledPackages::InstalledPackages(const Inventory& inventory, PythonEnvironment environment)
    : python(std::move(environment)),
      inventory_(inventory),
      recorded_(installed_packages(inventory.system.files, python)) {
  for (const Package& package : recorded_) {
    // The first on the path hides the others.
    if (!(package.is_conda() ? of_conda_ : wheels_).emplace(normalised_name(package.name), &package).second)
      continue;
    const bool is_carried = package.is_wheel() && python.kind == PythonEnvironment::Kind::Conda &&
                            !is_installed_by_pip(inventory.system.files, package) &&
                            !(python.is_windows && is_unclaimed(inventory.system.files, package, recorded_));
    if (!is_carried && !is_installed_by_system(inventory.system.files, package)) listed_.push_back(&package);
  }
}

const Package* InstalledPackages::find_conda(std::string_view name) const {
  const auto found = of_conda_.find(normalised_name(name));
  return found == of_conda_.end() ? nullptr : found->second;
}

const Package* InstalledPackages::find(std::string_view name) const {
  const std::string own = normalised_name(name);
  const Framework* framework = find_framework(own);
  auto wheel = wheels_.find(own);
  if (wheel == wheels_.end() && framework) wheel = wheels_.find(framework->name);
  // What pip puts into a conda prefix takes the place of conda's files, though their record stays.
  if (wheel != wheels_.end() && is_listed(wheel->second)) return wheel->second;
  if (const Package* package = find_conda(own)) return package;
  if (wheel == wheels_.end()) return nullptr;
  const auto carrier = inventory_.owners.of(wheel->second->manifest, false);
  return carrier && same_as(carrier) ? same_as(carrier) : wheel->second;
}

const Package* InstalledPackages::same_as(const std::optional<Package>& package) const {
  if (!package) return nullptr;
  const auto& by_name = package->is_conda() ? of_conda_ : wheels_;
  const auto found = by_name.find(normalised_name(package->name));
  const Package* own = found != by_name.end() && is_listed(found->second) ? found->second : nullptr;
  return own && own->name == package->name &&
                 inventory_.system.files.is_same_file(own->manifest, package->manifest)
             ? own
             : nullptr;
}

std::vector<const Package*> InstalledPackages::with_module(std::string_view name) const {
  std::vector<const Package*> packages;
  for (const Package* package : listed_) {
    const auto is_it = [&](const std::string& top) { return split(base_name(top), ".")[0] == name; };
    // Most records are ruled out without being parsed.
    if ((contains(inventory_.system.files.read(package->manifest).or_empty().bytes, name) ||
         !editable_homes_of(*package).empty()) &&
        std::ranges::any_of(tops_of(*package), is_it))
      packages.push_back(package);
  }
  return packages;
}

const Strings& InstalledPackages::files_of(const Package& package) const {
  return remembered(files_, package, [&] {
    Strings paths = paths_of(inventory_.system.files, python, package, false);
    const auto add = [&](const std::string& folder, const DirectoryEntry& entry) {
      paths.push_back(join_path(folder, entry.name));
    };
    for (const std::string& home : editable_homes_of(package)) {
      if (inventory_.system.files.is_directory(home))
        walk_tree(inventory_.system.files, home, {.on_file = add});
      if (has_module_ending(home)) paths.push_back(home);
    }
    return paths;
  });
}

const Strings& InstalledPackages::libraries_of(const Package& package) const {
  return remembered(libraries_, package, [&] {
    if (editable_homes_of(package).empty()) return paths_of(inventory_.system.files, python, package, true);
    Strings paths = files_of(package);
    std::erase_if(paths, [](const std::string& path) { return !is_shared_library_name(base_name(path)); });
    return paths;
  });
}

Strings InstalledPackages::editable_homes_of(const Package& package) const {
  const FileTree& files = inventory_.system.files;
  const bool is_in_site = has(python.site_folders, directory_of(directory_of(package.manifest)));
  Strings homes;
  if (!package.is_wheel() || !(package.is_egg() ? !is_in_site : is_editable(files, package))) return homes;
  for (const std::string& name : top_level_names(files, package)) {
    const std::string path = path_of_module(files, python, name);
    if (!path.empty() && !has(python.site_folders, directory_of(path)))
      add_once(homes, files.canonical(path));
  }
  return homes;
}

const Package* InstalledPackages::with_library(const std::string& path) const {
  for (const Package* package : by_library_.empty() ? listed_ : std::vector<const Package*>()) {
    for (const std::string& library : libraries_of(*package)) by_library_.emplace(library, package);
  }
  const auto found =
      by_library_.find(join_path(inventory_.system.files.real_folder_of(path), base_name(path)));
  return found == by_library_.end() ? nullptr : found->second;
}

Strings InstalledPackages::tops_of(const Package& package) const {
  Strings tops = editable_homes_of(package);
  Strings sites = python.site_folders;
  // A .pth file may have led to it.
  if (package.is_wheel()) add_once(sites, std::string(directory_of(directory_of(package.manifest))));
  for (const std::string& path : files_of(package)) {
    if (!path.ends_with(".py") && !path.ends_with(python.is_windows ? ".pyd" : ".so")) continue;
    for (const std::string& site : sites) {
      if (!is_within(path, site) || (!tops.empty() && is_within(path, tops.back()))) continue;
      const std::string top = top_entry(site, path);
      if (!base_name(top).starts_with("__editable__") && (top == path || !has(base_name(top), '.')))
        add_once(tops, top);
    }
  }
  return tops;
}

const std::vector<Requirement>& InstalledPackages::requirements_of(const Package& package) const {
  return remembered(requirements_, package, [&] {
    std::vector<Requirement> requirements = ldwhy::requirements_of(inventory_.system.files, package);
    const PythonPlatform platform = platform_of(inventory_.system, python, python.interpreter);
    std::erase_if(requirements, [&](const Requirement& one) { return !one.surely_applies(platform); });
    return requirements;
  });
}

std::string InstalledPackages::asked_of(const Package& package, const Package& other) const {
  Strings specifiers;
  const Framework* framework = find_framework(normalised_name(other.name));
  for (const Requirement& requirement : requirements_of(package)) {
    const bool is_of_other = requirement.name == normalised_name(other.name) ||
                             (framework && find_framework(requirement.name) == framework);
    if (is_of_other && !requirement.specifier.empty()) add_once(specifiers, requirement.specifier);
  }
  return join(specifiers, ",");
}

std::vector<const Package*> InstalledPackages::with_requirements(const Package& package) const {
  const auto required_by = [&](const Package& user) -> const auto& {
    return remembered(required_, user, [&] {
      std::vector<const Package*> required;
      for (const Requirement& requirement : requirements_of(user)) {
        if (const Package* other = find(requirement.name)) required.push_back(other);
      }
      return required;
    });
  };
  std::vector<const Package*> reached{&package};
  std::vector<bool> is_reached(recorded_.size());
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Package* other : required_by(*reached[i])) {
      const auto position = static_cast<size_t>(other - recorded_.data());
      if (other != &package && !is_reached[position]) reached.push_back(other);
      is_reached[position] = true;
    }
  }
  return reached;
}

}  // namespace ldwhy
