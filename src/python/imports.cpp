#include "python/imports.hpp"

#include <deque>
#include <unordered_map>
#include <utility>

#include "files/walk.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Which of its branches run depends on the release and the machine.
std::string key_of_source(const PythonEnvironment& environment, const PythonPlatform& platform,
                          const std::string& path) {
  return environment.release() + platform.machine + path;
}

}  // namespace

class PythonImports::Walk {
 public:
  Walk(const PythonImports& imports, const PythonEnvironment& environment, PythonPlatform platform,
       bool wants_certainty, std::string goal)
      : imports_(imports),
        files_(imports.inventory_.system.files),
        environment_(environment),
        platform_(std::move(platform)),
        wants_certainty_(wants_certainty),
        goal_(std::move(goal)) {}

  void stay_in_package() { stays_in_package_ = true; }

  // The walk ends with this file, at the statement that loads the goal.
  void end_in(const std::string& source, const LoadGoal& goal) {
    const auto file = files_.read(source).or_empty();
    PythonContext context = context_of(source, "");
    context.wants_certainty = wants_certainty_;
    context.can_import = [&](std::string_view module) { return can_import(module); };
    context.goal = goal_;
    last_source_ = source;
    if (auto way = read_way_to(goal, file.bytes, platform_, context))
      sources_[source] = &openers_.emplace_back(std::move(*way));
  }

  // Imports the package around a native file, or a source file itself.
  void start(const std::string& path) {
    const std::string home = files_.real_folder_of(path);
    const std::string_view module = ModuleFile(path).module;
    root_ = import_root_of(files_, path);
    auto names =
        tokens(root_.empty() ? std::string_view() : std::string_view(home).substr(root_.size()), "/");
    for (const auto& [dotted, redirect] : environment_.redirects) {
      if (!redirect.precedes_path || redirect.home != join_path(home, module)) continue;
      names = tokens(dotted, ".");
      names.pop_back();
    }
    if (path.ends_with(".py") && module != "__init__") names.push_back(module);
    if (names.empty()) return;
    own_package_ = names[0];
    import_absolute(names, false);
  }

  std::vector<ImportStep> take_steps() { return std::exchange(steps_, {}); }
  bool has_met_global() const { return has_met_global_; }
  Walked finish() && { return {std::move(steps_), std::move(seen_)}; }

 private:
  // Python's own limit on recursion is reached well before.
  static constexpr size_t kDeepestImport = 200;

  // `folder` holds the first of `names`, and lies at or below the package folder `top`.
  void import(std::string folder, const std::string& top, std::span<const std::string_view> names,
              bool global) {
    for (const std::string_view part : names) {
      const std::string path = redirected(join_path(folder, part), top);
      const std::string_view name = base_name(path);
      folder = directory_of(path);
      const std::string init = holds(folder, name) ? extension_in(path, "__init__") : "";
      if (!init.empty()) add({init, package_at(top), global, true});
      if (holds(folder, name) && (!init.empty() || holds(path, "__init__.py"))) {
        // Beside a compiled one, it is the source of that.
        run(join_path(path, "__init__.py"), top);
      } else if (const std::string extension = extension_in(folder, name); !extension.empty()) {
        return add({extension, package_at(top), global, true});
      } else if (holds(folder, std::string(name) + ".py")) {
        return run(path + ".py", top);
      } else if (!holds(folder, name)) {
        return;
      }
      folder = path;
    }
  }

  void import_from(const std::string& home, std::string_view name, std::vector<std::string_view> names,
                   bool global) {
    packages_.emplace(home, name);
    names[0] = base_name(home);
    import(std::string(directory_of(home)), home, names, global);
  }

  void import_absolute(const std::vector<std::string_view>& names, bool global) {
    if (stays_in_package_ && names[0] != own_package_) return;
    for (const std::string& home : homes_of(names[0])) import_from(home, names[0], names, global);
    // A hook may serve a package in a namespace that has no folder.
    std::string dotted(names[0]);
    for (auto name = names.begin() + 1; name != names.end() && !environment_.redirects.empty(); ++name) {
      const auto redirect = environment_.redirects.find(dotted.append(".").append(*name));
      if (redirect != environment_.redirects.end() &&
          !files_.exists(join_path(first_home(names[0]), "__init__.py")))
        return import_from(redirect->second.home, dotted, {name, names.end()}, global);
    }
  }

  // The package that the walk is about is taken from where it lies, and the others from sys.path. A checkout
  // that is not on it is taken to be the working folder.
  const Strings& homes_of(std::string_view name) const {
    const bool is_own = name == own_package_;
    return imports_.homes_.get(format("{}?{}?{}?{}", environment_.interpreter, root_, is_own, name), [&] {
      PythonEnvironment python = environment_;
      if (!root_.empty() && (is_own || !has(python.module_folders(), root_))) {
        std::erase(python.search_path, root_);
        python.search_path.insert(python.search_path.begin(), root_);
      }
      Strings homes = homes_of_module(files_, python, name);
      const auto redirect = python.redirects.find(name);
      const bool is_redirected = redirect != python.redirects.end() && redirect->second.precedes_path;
      if (const std::string own = join_path(root_, name); is_own && !is_redirected && !has(homes, own))
        homes = {own};
      return homes;
    });
  }

  std::string first_home(std::string_view name) const {
    return homes_of(name).empty() ? "/" : homes_of(name)[0];
  }

  std::string package_at(const std::string& top) const {
    const auto found = packages_.find(top);
    return found == packages_.end() ? std::string(base_name(top)) : found->second;
  }

  std::string redirected(std::string path, const std::string& top) const {
    if (environment_.redirects.empty() || path == top || !is_within(path, top)) return path;
    const auto found =
        environment_.redirects.find(package_at(top) + replace_all(path.substr(top.size()), "/", "."));
    return found == environment_.redirects.end() ? path : found->second.home;
  }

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
      const bool suits = !file.is_for_one_interpreter() || file.release() == environment_.release();
      if (entry.name.ends_with(".so") && (found.empty() || suits)) found = join_path(folder, entry.name);
    }
    return found;
  }

  void add(ImportStep step) {
    has_met_global_ = has_met_global_ || step.global;
    if (!has_ended_ && seen_.insert(step.path).second) steps_.push_back(std::move(step));
  }

  void import_all(std::span<const PythonSource::Import> wanted, const std::string& path,
                  const std::string& top) {
    for (const auto& [level, module, sets_global] : wanted) {
      // The flags of sys.setdlopenflags hold for all that the import brings in.
      const bool was_global = std::exchange(is_global_, is_global_ || sets_global);
      const bool global = is_global_;
      has_met_global_ = has_met_global_ || global;
      const auto names = tokens(module, ".");
      std::string_view folder = path;
      for (size_t i = 0; i < level && is_within(folder, top); ++i) folder = directory_of(folder);
      if (level > 0) {
        import(std::string(folder), top, names, global);
      } else if (!names.empty()) {
        import_absolute(names, global);
      }
      is_global_ = was_global;
    }
  }

  PythonContext context_of(const std::string& path, const std::string& top) const {
    PythonContext context{.names = {{"__file__", {PythonValue::Kind::String, path}}},
                          .serves_others = path != join_path(top, "__init__.py")};
    // SWIG's modules ask whether they are in a package.
    if (holds(std::string(directory_of(path)), "__init__.py"))
      context.names["__package__"] = {PythonValue::Kind::Truth, "1"};
    return context;
  }

  std::string key_of(const std::string& path) const { return key_of_source(environment_, platform_, path); }

  const PythonSource& all_that_may_run(const std::string& path, const std::string& top) const {
    return imports_.sources_.get(key_of(path), [&] {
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
           !homes_of(module).empty();
  }

  // Whether they are called is asked at each call.
  void note_loaders(const std::string& path, const std::string& top) {
    const PythonSource* source = &all_that_may_run(path, top);
    if (wants_certainty_ && !source->loaders.empty()) {
      source = &imports_.sources_.get(format("loaders?{}", key_of(path)), [&] {
        PythonContext context = context_of(path, "");
        context.wants_certainty = true;
        return read_python_source(files_.read(path).or_empty().bytes, platform_, context);
      });
    }
    for (const auto& [function, is_global] : source->loaders) loaders_[join_path(top, function)] = is_global;
  }

  void follow(const PythonSource::Call& call, const std::string& top) {
    const auto loader = loaders_.find(join_path(top, call.function));
    if (loader == loaders_.end()) return;
    for (const std::string& pattern : call.patterns) {
      for (const std::string& library : libraries_in(top, FolderIndex::kWholeTree)) {
        if (is_named_by(pattern, library)) add({library, package_at(top), loader->second});
      }
    }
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
      return imports_.sources_.get(format("{}?{}", context.goal, key_of(path)), read);
    // Its functions count only if a file that ran before calls them.
    context.serves_others = false;
    context.called = &called_;
    add_imported_names(possible, path, top, context.names);
    return openers_.emplace_back(read());
  }

  void run(const std::string& path, const std::string& top) {
    if (depth_ == kDeepestImport || has_ended_) return;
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
    note_loaders(path, top);
    size_t imported = 0;
    auto call = source.calls.begin();
    const auto run_up_to = [&](size_t end) {
      for (;; ++imported) {
        for (; call != source.calls.end() && call->imports_before == imported; ++call) follow(*call, top);
        if (imported == end) return;
        import_all(all.subspan(imported, 1), path, top);
      }
    };
    run_up_to(source.imports_before_opening);
    const bool names_its_own =
        source.opens_libraries && open(find_libraries(source.libraries, top), source, top);
    // A package that preloads by computed names takes all that it has.
    if (source.opens_globally && source.opens_computed_name && !names_its_own &&
        path == join_path(top, "__init__.py"))
      open(main_libraries(top), source, top);
    run_up_to(all.size());
    --depth_;
    // DGL, XGBoost and their kin ask a module of their own for the path.
    if (source.opens_libraries && !names_its_own) open(find_libraries(importer_.libraries, top), source, top);
    importer_ = std::move(outer);
    has_ended_ = has_ended_ || path == last_source_;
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
      add({path, package_at(top), source.opens_globally && !has(source.opened_locally, link_name(path))});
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
  const PythonEnvironment& environment_;
  PythonPlatform platform_;
  bool wants_certainty_;
  std::string goal_;
  std::string root_;
  std::string own_package_;
  std::string last_source_;
  bool has_ended_ = false;
  std::unordered_map<std::string, std::string> packages_;  // The name of each top folder.
  std::unordered_map<std::string, bool> loaders_;          // By top folder and function.
  PythonWords called_;
  std::deque<PythonSource> openers_;
  std::unordered_map<std::string, const PythonSource*> sources_;
  std::vector<ImportStep> steps_;
  std::unordered_set<std::string> seen_;
  Importer importer_;
  size_t depth_ = 0;
  bool is_global_ = false;
  bool has_met_global_ = false;
  bool stays_in_package_ = false;
};

PythonImports::Survey::Survey(const PythonImports& imports, const PythonEnvironment& environment,
                              const std::string& path)
    : walk_(std::make_unique<Walk>(imports, environment,
                                   platform_of(imports.inventory_.system, environment, path), false, "")) {}

PythonImports::Survey::~Survey() = default;

std::vector<ImportStep> PythonImports::Survey::add(const std::string& path) {
  walk_->start(path);
  return walk_->take_steps();
}

bool PythonImports::Survey::has_global_steps() const { return walk_->has_met_global(); }

void refuse_doubtful_step(const FileTree& files, const std::string& path, const ImportStep& step) {
  throw UsageError(
      format("{}: not examined in full: it needs {} loaded first, which {} does only under a condition that "
             "ldwhy cannot work out; ldwhy import shows what happens, and {} names such a library",
             files.to_user_path(path), base_name(step.path), step.package,
             step.global ? "--after-global" : "--after"));
}

bool PythonImports::is_certain(const ImportStep& step, const PythonEnvironment& environment,
                               const std::string& path, const ImportRoute& route) const {
  const FileTree& files = inventory_.system.files;
  for (const std::string_view goal : {std::string_view(), split(base_name(path), ".")[0]}) {
    for (const ImportStep& taken : walk(environment, path, route, true, std::string(goal)).steps) {
      if (taken.path == step.path) return taken.global || !step.global;
      if (files.is_same_file(taken.path, path)) return false;
    }
  }
  return false;
}

LoadGoal PythonImports::goal_for(const std::string& path, bool by_any_name) const {
  const TargetSystem& system = inventory_.system;
  return {path, has_init_function(system.open_named(path), imported_name(system.files, path)), by_any_name};
}

const Strings& PythonImports::sources_around(const std::string& path, bool opens_libraries) const {
  const FileTree& files = inventory_.system.files;
  const std::string root = import_root_of(files, path);
  const std::string home = files.real_folder_of(path);
  const std::string top = root.empty() || root == home ? "" : top_entry(root, home);
  return source_files_.get(format("{}{}", opens_libraries, top), [&] {
    Strings paths;
    const auto add = [&](const std::string& folder, const DirectoryEntry& entry) {
      if (!entry.name.ends_with(".py")) return;
      std::string source = join_path(folder, entry.name);
      if (opens_libraries) {
        const auto file = files.read(source).or_empty();
        if (!may_load(file.bytes, {.path = path, .by_any_name = true}) && !contains(file.bytes, "WinDLL"))
          return;
      }
      paths.push_back(std::move(source));
    };
    if (!top.empty()) walk_tree(files, top, {.on_file = add});
    return paths;
  });
}

bool PythonImports::may_import(const PythonEnvironment& environment, const std::string& source,
                               const std::string& path) const {
  const std::string_view module = ModuleFile(path).module;
  const auto file = inventory_.system.files.read(source).or_empty();
  if (!contains(file.bytes, module)) return false;
  if (environment.is_windows) return true;
  const PythonPlatform platform = platform_of(inventory_.system, environment, path);
  const auto read = [&] {
    PythonWords words;
    for (const PythonSource::Import& wanted : read_python_source(file.bytes, platform).imports) {
      for (const std::string_view word : tokens(wanted.module, ".")) words.emplace(word);
    }
    return words;
  };
  return imported_words_.get(key_of_source(environment, platform, source), read).contains(module);
}

std::vector<ImportRoute> PythonImports::routes_to(const PythonEnvironment& environment,
                                                  const std::string& path) const {
  const FileTree& files = inventory_.system.files;
  const Strings& sources = sources_around(path);
  const PythonPlatform platform = platform_of(inventory_.system, environment, path);
  std::vector<ImportRoute> routes;
  for (const bool by_any_name : {false, true}) {
    const LoadGoal goal = goal_for(path, by_any_name);
    if (by_any_name && (goal.is_extension || !routes.empty())) break;
    for (const std::string& source : sources) {
      const auto file = files.read(source).or_empty();
      if (!may_load(file.bytes, goal)) continue;
      if (const auto way = read_way_to(goal, file.bytes, platform, {}))
        routes.push_back({source, true, by_any_name, way->ends_in_function});
    }
  }
  return routes;
}

bool PythonImports::reaches(const PythonEnvironment& environment, const std::string& top,
                            const std::string& path) const {
  // The way seldom leads through other packages, which may be far larger.
  return top == path || std::ranges::any_of(std::array{true, false}, [&](bool stays) {
           return walk(environment, join_path(top, "__init__.py"), {.stays_in_package = stays}, false, "")
               .files.contains(path);
         });
}

const PythonImports::Walked& PythonImports::walk(const PythonEnvironment& environment,
                                                 const std::string& path, const ImportRoute& route,
                                                 bool wants_certainty, const std::string& goal) const {
  // The files of one folder share a walk, unless a hook or a route tells them apart.
  const std::string home = inventory_.system.files.real_folder_of(path);
  const bool is_its_own =
      route.loads_file || std::ranges::any_of(environment.redirects, [&](const auto& entry) {
        return directory_of(entry.second.home) == home;
      });
  const std::string key = format("{}{}{}?{}?{}?{}", route.stays_in_package, wants_certainty, goal,
                                 environment.interpreter, route.source, is_its_own ? path : home);
  return steps_.get(key, [&] {
    if (environment.is_windows) {
      const ImportTrace& trace = on_windows.trace(environment, {{.path = path, .only_its_packages = true}});
      Walked walked{{}, trace.sources};
      for (const ImportEvent& event : trace.events) {
        if (event.loads() && has_slash(event.path) && walked.files.insert(event.path).second)
          walked.steps.push_back(
              {event.path, event.package, false, event.kind == ImportEvent::Kind::ImportsModule});
      }
      return walked;
    }
    Walk walker(*this, environment, platform_of(inventory_.system, environment, path), wants_certainty, goal);
    if (route.stays_in_package) walker.stay_in_package();
    if (route.loads_file) walker.end_in(route.source, goal_for(path, route.by_any_name));
    walker.start(route.source.empty() ? path : route.source);
    return std::move(walker).finish();
  });
}

}  // namespace ldwhy
