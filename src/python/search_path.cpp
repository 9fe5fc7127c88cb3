#include "knowledge/package_contents.hpp"
#include "loader/windows/paths.hpp"
#include "python/environment.hpp"
#include "python/modules.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// sys.path, and what is found along it.
namespace ldwhy {
namespace {

class SiteReader {
 public:
  SiteReader(const TargetSystem& system, PythonEnvironment& python)
      : system_(system), files_(system.files), python_(python) {}

  void add_folder(const std::string& folder) {
    if (files_.is_directory(folder)) add_once(python_.search_path, files_.canonical(folder));
  }

  void add_site(const std::string& folder) {
    const std::string site = files_.canonical(folder);
    if (has(sites_, site)) return;
    sites_.push_back(site);
    add_folder(site);
    for (const DirectoryEntry& entry : files_.entries(site).or_empty()) {
      const bool is_pth = entry.name.ends_with(".pth");
      if (entry.name.starts_with('.') || !(is_pth || entry.name.ends_with(".start"))) continue;
      const auto file = files_.read(join_path(site, entry.name)).or_empty();
      for (const std::string_view line : tokens(without_byte_order_mark(file.bytes), "\r\n")) {
        if (line.starts_with('#') || trim(line).empty()) continue;
        if (!is_pth) {
          add_hook(site, trim(split(line, ":")[0]));
        } else if (starts_with_any(line, {"import ", "import\t"})) {
          add_code(site, line);
        } else {
          const std::string_view path = line.substr(0, line.find_last_not_of(kWhitespace) + 1);
          add_folder(python_.is_windows ? seen_on_windows(system_, site, path) : seen_from(site, path));
        }
      }
    }
  }

 private:
  void add_hook(const std::string& site, std::string_view module) {
    read_redirects(files_, format("{}/{}.py", site, module), python_.redirects);
    for (auto& entry : python_.redirects) {
      // A path with a drive does not look absolute, and was taken to start in the site folder.
      std::string& home = entry.second.home;
      if (python_.is_windows && home.starts_with(site) && home.find(':', site.size()) == site.size() + 2)
        home = from_windows_path(system_, home.substr(site.size() + 1));
    }
  }

  // Of such a line, only the import of a hook and a folder that is written out can be followed.
  void add_code(const std::string& site, std::string_view line) {
    for (const std::string_view statement : tokens(line, ";")) {
      const auto words = tokens(statement);
      if (words.size() == 2 && words[0] == "import") add_hook(site, words[1]);
      const auto parts = split(trim(statement), "'\"");
      if (parts.size() != 3 || parts[2] != ")") continue;
      const std::string folder = python_.is_windows
                                     ? seen_on_windows(system_, site, replace_all(parts[1], "\\\\", "\\"))
                                     : std::string(parts[1]);
      if (parts[0] == "site.addsitedir(") add_site(folder);
      if (parts[0] == "sys.path.append(") add_folder(folder);
      if (parts[0].starts_with("sys.path.insert(0,") && trim(parts[0]).ends_with(',') &&
          files_.is_directory(folder)) {
        std::erase(python_.search_path, files_.canonical(folder));
        python_.search_path.insert(python_.search_path.begin(), files_.canonical(folder));
      }
    }
  }

  const TargetSystem& system_;
  const RememberingTree& files_;
  PythonEnvironment& python_;
  Strings sites_;
};

// Empty unless a hook serves the package's extension modules from outside `home`.
std::string compiled_part_of(const FileTree& files, const PythonEnvironment& python, std::string_view package,
                             const std::string& home) {
  std::string common;
  for (const auto& [name, redirect] : python.redirects) {
    if (!name.starts_with(format("{}.", package)) || is_within(redirect.home, home) ||
        extension_at(files, python, redirect.home).empty())
      continue;
    if (common.empty()) common = directory_of(redirect.home);
    while (!is_within(redirect.home, common) && common.size() > 1) common = std::string(directory_of(common));
  }
  return common;
}

}  // namespace

std::string extension_at(const FileTree& files, const PythonEnvironment& python, const std::string& home) {
  const std::string folder(directory_of(home));
  std::string found;
  for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
    if (!entry.name.starts_with(base_name(home)) || !has_module_ending(entry.name) ||
        entry.name.ends_with(".so") == python.is_windows)
      continue;
    const ModuleFile file(entry.name);
    if (file.module == base_name(home) && (found.empty() || file.release() == python.release()))
      found = join_path(folder, entry.name);
  }
  return found;
}

Strings homes_in(const FileTree& files, const PythonEnvironment& python, const Strings& folders,
                 std::string_view name) {
  const auto redirect = python.redirects.find(name);
  const bool is_redirected = redirect != python.redirects.end();
  if (is_redirected && redirect->second.precedes_path) return {redirect->second.home};
  Strings portions;
  Strings packages;
  for (const std::string& folder : folders) {
    const std::string home = join_path(folder, split(name, ".").back());
    if (const auto init = files.read(join_path(home, "__init__.py"))) {
      packages.push_back(home);
      // The namespaces of pkgutil and pkg_resources go on to the other folders.
      if (!contains(init->bytes, "extend_path") && !contains(init->bytes, "declare_namespace")) break;
    } else if (files.exists(home + ".py") || !extension_at(files, python, home).empty() ||
               !extension_at(files, python, join_path(home, "__init__")).empty()) {
      packages.push_back(home);
      break;
    } else if (files.is_directory(home)) {
      portions.push_back(home);
    }
  }
  if (!packages.empty()) return packages;
  if (portions.empty() && is_redirected) portions.push_back(redirect->second.home);
  return portions;
}

Strings PythonEnvironment::module_folders() const {
  Strings folders = search_path;
  for (const std::string& site : site_folders) add_once(folders, site);
  return folders;
}

void read_search_path(const TargetSystem& system, PythonEnvironment& python, bool heeds_variables) {
  SiteReader reader(system, python);
  const std::string_view path = heeds_variables ? system.settings.variables.get("PYTHONPATH") : "";
  if (python.is_windows) {
    for (const std::string_view folder : tokens(path, ";"))
      reader.add_folder(from_windows_path(system, folder));
  } else if (!path.empty()) {
    for (const std::string_view folder : split(path, ":"))
      reader.add_folder(folder.empty() ? "." : std::string(folder));
  }
  // The user's packages come after a venv's own, and before those of any installation.
  for (const std::string& site : python.site_folders) {
    if (python.kind == PythonEnvironment::Kind::Venv && is_within(site, python.prefix)) reader.add_site(site);
  }
  if (!python.user_site.empty()) reader.add_site(python.user_site);
  for (const std::string& site : python.site_folders) reader.add_site(site);
}

Strings homes_of_module(const FileTree& files, const PythonEnvironment& environment, std::string_view name) {
  return homes_in(files, environment, environment.module_folders(), name);
}

std::string path_of_module(const FileTree& files, const PythonEnvironment& environment,
                           std::string_view name) {
  Strings homes = environment.module_folders();
  std::string dotted;
  for (const std::string_view part : split(name, ".")) {
    if (part.empty()) return "";
    dotted.append(dotted.empty() ? "" : ".").append(part);
    homes = homes_in(files, environment, homes, dotted);
  }
  if (homes.empty()) return "";
  const std::string& home = homes[0];
  if (std::string folder = compiled_part_of(files, environment, name, home); !folder.empty()) return folder;
  if (files.exists(join_path(home, "__init__.py"))) return home;
  std::string extension = extension_at(files, environment, home);
  return extension.empty() && files.is_directory(home) && !files.exists(home + ".py") ? home : extension;
}

std::vector<Package> installed_packages(const FileTree& files, const PythonEnvironment& environment) {
  std::vector<Package> packages;
  for (const std::string& folder : environment.module_folders()) {
    for (Package& package : packages_recorded_in(files, folder, Package::Manager::Pip)) {
      // The checkout of an editable install may hold a second record of it.
      const auto is_namesake = [&](const Package& other) {
        return normalised_name(other.name) == normalised_name(package.name);
      };
      if (has(environment.site_folders, folder) || std::ranges::none_of(packages, is_namesake))
        packages.push_back(std::move(package));
    }
  }
  if (environment.kind == PythonEnvironment::Kind::Conda)
    append(packages,
           packages_recorded_in(files, join_path(environment.prefix, "conda-meta"), Package::Manager::Conda));
  return packages;
}

}  // namespace ldwhy
