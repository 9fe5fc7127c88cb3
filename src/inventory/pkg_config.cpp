#include "inventory/pkg_config.hpp"

#include <deque>
#include <ranges>

#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// With -l and -L joined to their values.
Strings link_words(const PcField& field) {
  Strings words;
  for (std::string& word : split_flags(field.value)) {
    if (!words.empty() && (words.back() == "-l" || words.back() == "-L")) {
      words.back() += word;
    } else {
      words.push_back(std::move(word));
    }
  }
  return words;
}

// The conda prefix whose pkg-config, or failing any such program whose pkgconf, comes first on PATH.
struct CondaTool {
  std::string prefix{};
  bool is_wrapped = false;  // conda-forge's script, which adds to the folders that the program has built in.
};

CondaTool conda_tool(const FileTree& files, const Variables& variables) {
  for (const char* name : {"pkg-config", "pkgconf"}) {
    const std::string program = find_in_folders(tokens(variables.get("PATH"), ":"), name,
                                                [&](const std::string& path) { return files.exists(path); });
    if (program.empty()) continue;
    const std::string prefix(directory_of(files.real_folder_of(program)));
    if (!files.exists(join_path(prefix, "conda-meta"))) break;
    return {prefix, files.exists(program + ".bin")};
  }
  return {};
}

// The folders after those of PKG_CONFIG_PATH.
std::string default_folders(const FileTree& files, const Variables& variables, std::string_view triplet) {
  const auto [prefix, is_wrapped] = conda_tool(files, variables);
  const auto below = [](std::string_view top) {
    return format("{0}/lib/pkgconfig:{0}/share/pkgconfig", top);
  };
  const std::string_view chosen = variables.get("PKG_CONFIG_LIBDIR");
  if (is_wrapped) {
    std::string_view host = prefix;
    for (const char* name : {"CONDA_PREFIX", "PREFIX"}) {
      if (!variables.get(name).empty()) host = variables.get(name);
    }
    // With conda's compilers it looks in their sysroot, and not in the system.
    const bool has_sysroot =
        contains(variables.get("HOST"), "linux") && matches_glob("*-*-*", base_name(variables.get("CC")));
    return format("{}:{}:{}", chosen, below(host),
                  has_sysroot ? "" : below("/usr") + ":/usr/lib64/pkgconfig");
  }
  if (variables.is_set("PKG_CONFIG_LIBDIR")) return std::string(chosen);
  return prefix.empty() ? replace_all(kPkgConfigFolders, "@", triplet) : below(prefix);
}

}  // namespace

std::string_view library_of(std::string_view word) {
  if (word == "-pthread") return "pthread";
  if (word == "-fopenmp") return "gomp";
  if (word.starts_with("-l:")) return link_name(word.substr(3));
  if (word.starts_with("-l")) return word.substr(2);
  return !word.starts_with('-') && (word.ends_with(".a") || is_shared_library_name(word)) ? link_name(word)
                                                                                          : "";
}

PkgConfig::PkgConfig(const FileTree& files, const Variables& variables, const std::string& machine,
                     const Strings& own_folders)
    : files_(files), variables_(variables), triplet_(triplet_of(machine)) {
  const auto add = [&](std::string_view list) {
    for (const std::string_view folder : tokens(list, ":"))
      add_once(folders_, without_trailing_slashes(folder));
  };
  add(variables.get("PKG_CONFIG_PATH"));
  for (const std::string& folder : own_folders) add_once(folders_, folder);
  add(default_folders(files, variables, triplet_));
}

const PcPackage* PkgConfig::find(const std::string& name) {
  if (name.ends_with(".pc") && (has_slash(name) || files_.exists(name))) {
    const PcPackage* package = read(name);
    add_once(folders_, directory_of(name));
    return package;
  }
  for (const std::string& folder : folders_) {
    const std::string uninstalled = join_path(folder, name + "-uninstalled.pc");
    if (!variables_.is_set("PKG_CONFIG_DISABLE_UNINSTALLED") && files_.exists(uninstalled))
      return read(uninstalled);
    if (const std::string path = join_path(folder, name + ".pc"); files_.exists(path)) return read(path);
  }
  const auto provider = std::ranges::find_if(
      all(), [&](const PcPackage* package) { return has(package->provided, name, &PcRequirement::name); });
  return provider == all().end() ? nullptr : *provider;
}

const std::vector<const PcPackage*>& PkgConfig::all() {
  if (all_) return *all_;
  all_.emplace();
  for (const std::string& folder : folders_) {
    for (const DirectoryEntry& entry : files_.list(folder).or_empty()) {
      try {
        if (entry.name.ends_with(".pc")) all_->push_back(read(join_path(folder, entry.name)));
      } catch (const UsageError&) {
        continue;  // Only one that is asked for by name is worth a complaint.
      }
    }
  }
  return *all_;
}

const PcPackage* PkgConfig::describing(const std::string& archive) {
  const std::string folder(directory_of(archive));
  const PcPackage* best = nullptr;
  std::tuple<bool, ptrdiff_t, bool> best_fit;
  for (const PcPackage* package : all()) {
    std::vector<std::string_view> libraries;
    for (const std::string& word : package->libs) libraries.push_back(library_of(word));
    std::erase(libraries, "");
    if (!has(libraries, link_name(archive))) continue;
    const bool names_folder = std::ranges::any_of(package->libs, [&](const std::string& word) {
      return word.starts_with("-L") && files_.is_same_file(word.substr(2), folder);
    });
    const std::tuple fit(names_folder,
                         std::ranges::mismatch(folder, directory_of(package->path)).in1 - folder.begin(),
                         libraries[0] == link_name(archive));
    if (!best || fit > best_fit) std::tie(best, best_fit) = std::pair(package, fit);
  }
  return best;
}

std::vector<DeclaredLibrary> PkgConfig::declared_by(const std::string& archive) {
  std::vector<DeclaredLibrary> libraries;
  std::deque<std::pair<const PcPackage*, std::vector<Declaration>>> reached;
  if (const PcPackage* top = describing(archive)) reached.push_back({top, {}});
  for (size_t i = 0; i < reached.size(); ++i) {
    Strings folders;
    for (const Declaration& declaration : reached[i].first->declarations) {
      if (declaration.item.starts_with("-L")) folders.push_back(declaration.item.substr(2));
      std::vector<Declaration> route = reached[i].second;
      route.push_back(declaration);
      const bool is_word = lowercase(declaration.field).starts_with("libs");
      const auto required =
          is_word ? all().end() : std::ranges::find(all(), declaration.item, &PcPackage::name);
      if (required != all().end()) {
        if (!has(std::views::keys(reached), *required)) reached.emplace_back(*required, route);
        continue;
      }
      // Without its .pc file, a package's name is the best guess at its library.
      const std::string_view name = is_word ? library_of(declaration.item) : link_name(declaration.item);
      if (!name.empty() && name != link_name(archive))
        libraries.push_back({std::string(name), route, folders});
    }
  }
  return libraries;
}

bool PkgConfig::is_implied(const std::string& folder) const {
  if (variables_.is_set("PKG_CONFIG_ALLOW_SYSTEM_LIBS")) return false;
  const std::string usual = replace_all(kSystemLibraryFolders, "@", triplet_);
  const char* chosen = "PKG_CONFIG_SYSTEM_LIBRARY_PATH";
  return has(tokens(variables_.is_set(chosen) ? variables_.get(chosen) : usual, ":"), without_dots(folder));
}

std::string PkgConfig::in_sysroot(const std::string& word) const {
  const std::string_view root = without_trailing_slashes(variables_.get("PKG_CONFIG_SYSROOT_DIR"));
  const size_t start = word.starts_with("-L") ? 2 : 0;
  const std::string_view path = std::string_view(word).substr(start);
  if (root.empty() || !is_absolute(path) || is_within(path, root)) return word;
  return format("{}{}{}", word.substr(0, start), root, path);
}

const PcPackage* PkgConfig::read(const std::string& path) try {
  if (const auto known = by_path_.find(path); known != by_path_.end()) return &known->second;
  const auto content = files_.read(path);
  if (!content) throw UsageError(describe_io_error(files_, path, content.error));
  if (contains(content->bytes, std::string_view("\0", 1))) {
    throw UsageError(format("{} is not plain text; if it is UTF-16, save it as UTF-8", path));
  }
  const auto setting = [&](const char* name, std::string_view otherwise) {
    return std::string(variables_.get(name).empty() ? otherwise : variables_.get(name));
  };
  const PcFile file(content->bytes, directory_of(path),
                    {{"pc_sysrootdir", setting("PKG_CONFIG_SYSROOT_DIR", "/")},
                     {"pc_top_builddir", setting("PKG_CONFIG_TOP_BUILD_DIR", "$(top_builddir)")}});
  if (file.fields("Name").empty() && file.fields("Libs").empty()) {
    throw UsageError(format("{} is not a pkg-config file: it has neither Name nor Libs", path));
  }
  PcPackage package{std::string(base_name(path).substr(0, base_name(path).size() - 3)), path};
  for (const PcField& field : file.fields("Version"))
    package.version = field.value.substr(0, field.value.find_first_of(" \t"));
  for (const auto& [name, words] :
       {std::pair("Libs", &package.libs), std::pair("Libs.private", &package.private_libs)}) {
    for (const PcField& field : file.fields(name)) {
      for (const std::string& word : link_words(field)) {
        words->push_back(in_sysroot(word));
        package.declarations.push_back({path, field.line, field.name, word});
      }
      package.private_line = field.line;
    }
  }
  for (const auto& [name, list] :
       {std::pair("Requires.private", &package.private_required),
        std::pair("Requires.internal", &package.private_required), std::pair("Requires", &package.required),
        std::pair("Provides", &package.provided)}) {
    for (const PcField& field : file.fields(name)) {
      for (const PcRequirement& requirement : parse_requirements(field.value)) {
        list->push_back(requirement);
        if (list != &package.provided)
          package.declarations.push_back({path, field.line, field.name, requirement.name});
      }
    }
  }
  return &by_path_.emplace(path, std::move(package)).first->second;
} catch (const FormatError& error) {
  throw UsageError(format("{}: {}", path, error.what()));
}

}  // namespace ldwhy
