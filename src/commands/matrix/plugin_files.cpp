#include <set>

#include "commands/matrix/matrix.hpp"
#include "files/walk.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/system_libraries.hpp"
#include "loader/simulate.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Which files of a wheel, a folder or an environment stand for it in the matrix.
namespace ldwhy {
namespace {

struct NativeFile {
  std::string path;
  const Binary* binary;
  std::string package;  // Empty if all are of one.
};

// torchvision for torchvision/_C.so and for torchvision.libs/libpng.so.
std::string package_of(const Inventory& inventory, const std::string& site, const std::string& path) {
  const auto& owners = inventory.owners.in_environment(path);
  return owners.empty() ? std::string(split(base_name(top_entry(site, path)), ".")[0]) : owners[0].name;
}

std::vector<NativeFile> libraries_in(const Plugin& plugin) {
  const Inventory& inventory = plugin.installs[0]->inventory;
  const FileTree& files = inventory.system.files;
  std::vector<NativeFile> libraries;
  const auto add = [&](const std::string& path, const std::string& site) {
    const auto binary = inventory.system.open(path);
    if (!binary) throw UsageError(describe_io_error(files, path, binary.error));
    // One that is damaged stays, to be reported.
    if (!(*binary)->is_program())
      libraries.push_back(
          {files.canonical(path), *binary, site.empty() ? "" : package_of(inventory, site, path)});
  };
  std::unordered_set<std::string> seen;
  const auto add_folder = [&](const std::string& folder, bool holds_packages) {
    Strings paths;
    const auto add_file = [&](const std::string& directory, const DirectoryEntry& entry) {
      if (is_shared_library_name(entry.name)) paths.push_back(join_path(directory, entry.name));
    };
    walk_tree(files, files.canonical(folder), {.on_file = add_file, .skips = is_kernel_view});
    std::ranges::stable_sort(paths, {}, base_name);
    for (const std::string& path : paths) {
      if (seen.insert(files.canonical(path)).second) add(path, holds_packages ? folder : "");
    }
  };
  for (const std::string& path : plugin.members) {
    if (is_shared_library_name(base_name(path))) add(path, "");
  }
  if (!plugin.members.empty()) return libraries;
  const std::string folder = files.canonical(files.from_user_path(plugin.typed));
  const PythonEnvironment python = python_of_folder(inventory.system, folder);
  if (is_site_folder(folder) || python.site_folders.empty()) {
    add_folder(folder, is_site_folder(folder));
    return libraries;
  }
  for (const std::string& site : python.site_folders) {
    if (is_within(site, folder)) add_folder(site, true);
  }
  return libraries;
}

bool is_of_host(const Plugin& plugin, std::string_view library) {
  return !is_language_runtime(library) && !is_common_system_library(library) &&
         std::ranges::any_of(plugin.installs, [&](const Install* install) {
           return install->has_library(library) || install->has_whole_of(library);
         });
}

// An environment holds a build of the host too: each package that gives another a library of the installs.
void drop_hosts(const Plugin& plugin, std::vector<NativeFile>& libraries) {
  std::multimap<std::string_view, std::string> holders;
  for (const NativeFile& file : libraries) holders.emplace(base_name(file.path), file.package);
  std::set<std::string> hosts;
  for (const NativeFile& user : libraries) {
    for (const std::string_view need : user.binary->needs()) {
      const auto [first, last] = holders.equal_range(need);
      if (first == last ||
          std::any_of(first, last, [&](const auto& holder) { return holder.second == user.package; }) ||
          !is_of_host(plugin, need))
        continue;
      for (auto holder = first; holder != last; ++holder) hosts.insert(holder->second);
    }
  }
  std::erase_if(libraries, [&](const NativeFile& file) { return hosts.contains(file.package); });
}

// As a plugin does that counts on a preload, or that was not linked to its host.
bool leaves_symbols_to_host(const TargetSystem& system, const std::string& path) {
  const auto process = simulate(system, {.openings = {{path}}});
  return !has(process->faults, FaultKind::Library, &Fault::kind) &&
         std::ranges::any_of(process->faults, [](const Fault& fault) {
           return fault.kind == FaultKind::MissingSymbol && fault.effect != Effect::Silent &&
                  !is_python_api(fault.symbol.text);
         });
}

}  // namespace

bool is_optional_failure(const Plugin& plugin, const Install& install, const std::string& path,
                         const Target& target) {
  const auto is_beside_the_point = [&](const Finding& finding) {
    return !is_error(finding) ||
           (finding.cause == Cause::NotInstalled && !is_of_host(plugin, finding.missing) &&
            !brings_library(true, "cuda-toolkit", finding.missing));
  };
  if (!std::ranges::all_of(target.findings, is_beside_the_point)) return false;
  const auto routes = install.checker.knowledge().imports.routes_to({}, path);
  return !routes.empty() && std::ranges::all_of(routes, [](const ImportRoute& route) {
    return route.is_lazy && !route.by_any_name;
  });
}

PluginFiles files_of_plugin(const Plugin& plugin) {
  const TargetSystem& system = plugin.installs[0]->checker.system();
  if (plugin.is_one_file) return {.judged = {system.files.from_user_path(plugin.typed)}};
  std::vector<NativeFile> libraries = libraries_in(plugin);
  // A debugger or an installer for Linux may carry a few DLLs.
  const auto is_dll = [](const NativeFile& file) { return is_dll_name(file.path); };
  if (!std::ranges::all_of(libraries, is_dll) &&
      std::ranges::none_of(plugin.installs, &Install::is_for_windows))
    std::erase_if(libraries, is_dll);
  if (libraries.empty()) throw UsageError(format("{}: it holds no shared library", plugin.typed));
  drop_hosts(plugin, libraries);
  PluginFiles files;
  NameSet own_names;
  for (const NativeFile& file : libraries) {
    files.own.push_back(file.path);
    own_names.insert(base_name(file.path));
  }
  const bool is_environment = !libraries.empty() && !libraries[0].package.empty();
  NameSet users;
  // Each round adds the files that reach the host through one more library of their own.
  for (size_t before = 1; before != files.judged.size();) {
    before = files.judged.size();
    for (const NativeFile& file : libraries) {
      const auto leads_to_host = [&](std::string_view need) {
        return own_names.contains(need) ? users.contains(need) : is_of_host(plugin, need);
      };
      if (has(files.judged, file.path)) continue;
      if (std::ranges::any_of(file.binary->needs(), leads_to_host) ||
          (before == 0 && !is_environment &&
           (!file.binary->is_dynamic() || leaves_symbols_to_host(system, file.path)))) {
        files.judged.push_back(file.path);
        users.insert(base_name(file.path));
      }
    }
  }
  if (!files.judged.empty()) return files;
  if (is_environment || libraries.empty())
    throw UsageError(
        format("{}: none of its packages is linked to a library of these installs", plugin.typed));
  return {files.own, files.own, false};
}

}  // namespace ldwhy
