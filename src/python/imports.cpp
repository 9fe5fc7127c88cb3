#include "python/imports.hpp"

#include <deque>
#include <unordered_map>
#include <utility>

#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

class PythonImports::Walk {
 public:
  Walk(const PythonImports& imports, const PythonEnvironment& environment, PythonPlatform platform,
       const std::string& root, bool wants_certainty, std::string goal)
      : imports_(imports),
        files_(imports.inventory_.system.files),
        platform_(std::move(platform)),
        roots_{root},
        wants_certainty_(wants_certainty),
        goal_(std::move(goal)) {
    for (const std::string& folder : environment.module_folders()) add_once(roots_, folder);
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
  // Python's own limit on recursion is reached well before.
  static constexpr size_t kDeepestImport = 200;

  std::span<const DirectoryEntry> entries_from(const std::string& folder, std::string_view start) const {
    return std::ranges::equal_range(
        files_.entries(folder).or_empty(), start, {},
        [&](const DirectoryEntry& entry) { return std::string_view(entry.name).substr(0, start.size()); });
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

  PythonContext context_of(const std::string& path, const std::string& top) const {
    return {.names = {{"__file__", {PythonValue::Kind::String, path}}},
            .serves_others = path != join_path(top, "__init__.py")};
  }

  const PythonSource& all_that_may_run(const std::string& path, const std::string& top) const {
    return imports_.sources_.get(platform_.version + platform_.machine + path, [&] {
      return read_python_source(files_.read(path).or_empty().bytes, platform_, context_of(path, top));
    });
  }

  // PyTorch keeps USE_GLOBAL_DEPS in a module of its own.
  void add_imported_names(const PythonSource& source, const std::string& path, const std::string& top,
                          PythonNames& names) const {
    for (const PythonSource::Import& wanted : source.imports) {
      std::string_view folder = wanted.level > 0 ? path : directory_of(top);
      for (size_t i = 0; i < wanted.level && is_within(folder, top); ++i) folder = directory_of(folder);
      const std::string module = join_path(folder, replace_all(wanted.module, ".", "/"));
      const std::string name(base_name(module));
      if (const std::string file = module + ".py"; files_.exists(file)) {
        for (const auto& [own, value] : all_that_may_run(file, top).names)
          names.emplace(format("{}.{}", name, own), value);
      } else if (const std::string parent = format("{}.py", directory_of(module)); files_.exists(parent)) {
        const PythonNames& offered = all_that_may_run(parent, top).names;
        if (const auto found = offered.find(name); found != offered.end()) names.insert(*found);
      }
    }
  }

  bool can_import(std::string_view module) const {
    return matches_any_glob("ctypes glob importlib os pathlib platform site sys sysconfig warnings",
                            module) ||
           std::ranges::any_of(roots_, [&](const std::string& root) {
             return holds(root, module) || !entries_from(root, std::string(module) + '.').empty();
           });
  }

  const PythonSource& source_of(const std::string& path, const std::string& top) {
    const PythonSource& possible = all_that_may_run(path, top);
    if (!wants_certainty_) return possible;
    const auto file = files_.read(path).or_empty();
    PythonContext context = context_of(path, top);
    context.wants_certainty = true;
    context.can_import = [&](std::string_view module) { return can_import(module); };
    if (contains(file.bytes, goal_)) context.goal = goal_;
    const auto read = [&] { return read_python_source(file.bytes, platform_, context); };
    if (!possible.opens_libraries)
      return imports_.sources_.get(
          format("{}?{}{}{}", context.goal, platform_.version, platform_.machine, path), read);
    // Its functions count only if a file that ran before calls them.
    context.serves_others = false;
    context.called = &called_;
    add_imported_names(possible, path, top, context.names);
    return openers_.emplace_back(read());
  }

  void run(const std::string& path, const std::string& top) {
    if (depth_ == kDeepestImport) return;
    const PythonSource*& known = sources_[path];
    if (!known) known = &source_of(path, top);
    const PythonSource& source = *known;
    // A module that only works out a path may choose it as it likes.
    const PythonSource& possible = all_that_may_run(path, top);
    if (top == importer_.top && base_name(path) != "__init__.py")
      append(importer_.libraries, (possible.opens_libraries ? source : possible).libraries);
    if (!seen_.insert(path).second) return;
    called_.insert(source.called.begin(), source.called.end());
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

  Strings find_libraries(const Strings& names, const std::string& top) const {
    Strings paths;
    for (const std::string& name : names) {
      for (const std::string& folder : {top, top + ".libs"}) {
        const auto libraries = libraries_in(folder, FolderIndex::kWholeTree);
        if (const auto found = std::ranges::find(libraries, name, link_name); found != libraries.end())
          paths.push_back(*found);
      }
    }
    return paths;
  }

  Strings main_libraries(const std::string& top) const {
    Strings paths;
    for (const std::string& folder : {top, join_path(top, "lib")}) {
      std::ranges::copy_if(libraries_in(folder, 0), std::back_inserter(paths),
                           [](const std::string& path) { return base_name(path).starts_with("lib"); });
    }
    return paths;
  }

  bool open(const Strings& paths, const PythonSource& source, const std::string& top) {
    for (const std::string& path : paths) {
      add({path, std::string(base_name(top)),
           source.opens_globally && !has(source.opened_locally, link_name(path))});
    }
    return !paths.empty();
  }

  // The file that is running, and the libraries that the modules which it imports name.
  struct Importer {
    std::string top;
    Strings libraries;
  };

  const PythonImports& imports_;
  const RememberingTree& files_;
  PythonPlatform platform_;
  Strings roots_;
  bool wants_certainty_;
  std::string goal_;
  PythonWords called_;
  std::deque<PythonSource> openers_;
  std::unordered_map<std::string, const PythonSource*> sources_;
  std::unordered_set<std::string> seen_;
  Importer importer_;
  size_t depth_ = 0;
};

void refuse_doubtful_step(const FileTree& files, const std::string& path, const ImportStep& step) {
  throw UsageError(
      format("{}: not examined in full: it needs {} loaded first, which {} does only under a condition that "
             "ldwhy cannot work out; ldwhy import shows what happens, and {} names such a library",
             files.to_user_path(path), base_name(step.path), step.package,
             step.global ? "--after-global" : "--after"));
}

bool PythonImports::is_certain(const ImportStep& step, const PythonEnvironment& environment,
                               const std::string& path) const {
  const FileTree& files = inventory_.system.files;
  for (const std::string_view goal : {std::string_view(), split(base_name(path), ".")[0]}) {
    for (const ImportStep& taken : walk(environment, path, true, std::string(goal))) {
      if (taken.path == step.path) return taken.global || !step.global;
      if (files.is_same_file(taken.path, path)) return false;
    }
  }
  return false;
}

const std::vector<ImportStep>& PythonImports::walk(const PythonEnvironment& environment,
                                                   const std::string& path, bool wants_certainty,
                                                   const std::string& goal) const {
  const FileTree& files = inventory_.system.files;
  const std::string home = files.real_folder_of(path);
  return steps_.get(format("{}{}?{}", wants_certainty, goal, home), [&] {
    const std::string root = import_root_of(files, path);
    if (root.empty()) return std::vector<ImportStep>();
    Walk walker(*this, environment, platform_of(inventory_.system, environment, path), root, wants_certainty,
                goal);
    const std::string below = relative_path(root, home);
    walker.import(root, "", tokens(below, "/"), false);
    return std::move(walker.steps);
  });
}

}  // namespace ldwhy
