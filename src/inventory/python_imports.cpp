#include "inventory/python_imports.hpp"

#include <utility>

#include "inventory/library_names.hpp"
#include "inventory/python_modules.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Python's own limit on recursion is reached well before.
constexpr size_t kDeepestImport = 200;

}  // namespace

class PythonImports::Walk {
 public:
  Walk(const PythonImports& imports, const PythonEnvironment& environment, PythonPlatform platform,
       const std::string& root)
      : imports_(imports),
        files_(imports.inventory_.system.files),
        platform_(std::move(platform)),
        roots_{root} {
    for (const std::string& folder : environment.site_folders) add_once(roots_, folder);
  }

  // `folder` holds the first of `names`, and lies at or below the package folder `top`.
  void import(std::string folder, std::string top, const std::vector<std::string_view>& names, bool global) {
    for (const std::string_view name : names) {
      const std::string path = join_path(folder, name);
      if (top.empty()) top = path;
      if (holds(folder, name) && holds(path, "__init__.py")) {
        run(join_path(path, "__init__.py"), top);
      } else if (const std::string extension = extension_in(folder, name); !extension.empty()) {
        return add({extension, std::string(base_name(top)), global, true});
      } else if (holds(folder, std::string(name) + ".py")) {
        return run(path + ".py", top);
      } else if (!holds(folder, name)) {
        return;
      }
      folder = path;
    }
  }

  std::vector<ImportStep> steps;

 private:
  std::span<const DirectoryEntry> entries_from(const std::string& folder, std::string_view start) const {
    return std::ranges::equal_range(*files_.entries(folder), start, {}, [&](const DirectoryEntry& entry) {
      return std::string_view(entry.name).substr(0, start.size());
    });
  }

  bool holds(const std::string& folder, std::string_view name) const {
    const auto entries = entries_from(folder, name);
    return !entries.empty() && entries[0].name == name;
  }

  // One for another interpreter is returned only for want of a better.
  std::string extension_in(const std::string& folder, std::string_view module) const {
    std::string found;
    for (const DirectoryEntry& entry : entries_from(folder, std::string(module) + '.')) {
      const ModuleFile file(entry.name);
      const bool suits = !file.is_for_one_interpreter() || file.version() == platform_.version;
      if (entry.name.ends_with(".so") && (found.empty() || suits)) found = join_path(folder, entry.name);
    }
    return found;
  }

  void add(ImportStep step) {
    if (seen_.insert(step.path).second) steps.push_back(std::move(step));
  }

  void import_all(std::span<const PythonSource::Import> wanted, const std::string& path,
                  const std::string& top) {
    for (const auto& [level, module, global] : wanted) {
      const auto names = tokens(module, ".");
      std::string_view folder = path;
      for (size_t i = 0; i < level && is_within(folder, top); ++i) folder = directory_of(folder);
      if (level > 0) {
        import(std::string(folder), top, names, global);
      } else if (!names.empty()) {
        for (const std::string& root : roots_) import(root, "", names, global);
      }
    }
  }

  void run(const std::string& path, const std::string& top) {
    if (depth_ == kDeepestImport) return;
    const PythonSource& source = imports_.sources_.get(platform_.version + platform_.machine + path, [&] {
      return read_python_source(files_.read(path)->bytes, platform_, path == join_path(top, "__init__.py"));
    });
    if (top == importer_.top && base_name(path) != "__init__.py")
      append(importer_.libraries, source.libraries);
    if (!seen_.insert(path).second) return;
    Importer outer = std::exchange(importer_, {top, {}});
    ++depth_;
    const std::span<const PythonSource::Import> all = source.imports;
    import_all(all.first(source.imports_before_opening), path, top);
    const bool names_its_own =
        source.opens_libraries && open(find_libraries(source.libraries, top), source, top);
    // A package that preloads by computed names takes all that it has.
    if (source.opens_globally && source.opens_computed_name && !names_its_own &&
        path == join_path(top, "__init__.py"))
      open(main_libraries(top), source, top);
    import_all(all.subspan(source.imports_before_opening), path, top);
    --depth_;
    // DGL, XGBoost and their kin ask a module of their own for the path.
    if (source.opens_libraries && !names_its_own) open(find_libraries(importer_.libraries, top), source, top);
    importer_ = std::move(outer);
  }

  std::span<const std::string> libraries_in(const std::string& folder, size_t depth) const {
    const FolderIndex* index = imports_.inventory_.index(folder, depth);
    return index ? std::span<const std::string>(index->libraries) : std::span<const std::string>();
  }

  std::vector<std::string> find_libraries(const std::vector<std::string>& names,
                                          const std::string& top) const {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
      for (const std::string& folder : {top, top + ".libs"}) {
        const auto libraries = libraries_in(folder, FolderIndex::kWholeTree);
        if (const auto found = std::ranges::find(libraries, name, link_name); found != libraries.end())
          paths.push_back(*found);
      }
    }
    return paths;
  }

  std::vector<std::string> main_libraries(const std::string& top) const {
    std::vector<std::string> paths;
    for (const std::string& folder : {top, join_path(top, "lib")}) {
      std::ranges::copy_if(libraries_in(folder, 0), std::back_inserter(paths),
                           [](const std::string& path) { return base_name(path).starts_with("lib"); });
    }
    return paths;
  }

  bool open(const std::vector<std::string>& paths, const PythonSource& source, const std::string& top) {
    for (const std::string& path : paths) {
      add({path, std::string(base_name(top)),
           source.opens_globally && !has(source.opened_locally, link_name(path))});
    }
    return !paths.empty();
  }

  // The file that is running, and the libraries that the modules which it imports name.
  struct Importer {
    std::string top;
    std::vector<std::string> libraries;
  };

  const PythonImports& imports_;
  const RememberingTree& files_;
  PythonPlatform platform_;
  std::vector<std::string> roots_;
  std::unordered_set<std::string> seen_;
  Importer importer_;
  size_t depth_ = 0;
};

const std::vector<ImportStep>& PythonImports::steps_around(const PythonEnvironment& environment,
                                                           const std::string& path) const {
  const FileTree& files = inventory_.system.files;
  const std::string home = files.canonical(std::string(directory_of(path)));
  return steps_.get(home, [&] {
    const std::string root = import_root_of(files, path);
    if (root.empty()) return std::vector<ImportStep>();
    Walk walk(*this, environment, platform_of(inventory_.system, environment, path), root);
    const std::string below = relative_path(root, home);
    walk.import(root, "", tokens(below, "/"), false);
    return std::move(walk.steps);
  });
}

}  // namespace ldwhy
