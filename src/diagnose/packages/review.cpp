#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/passes.hpp"
#include "diagnose/packages/selection.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/package_contents.hpp"
#include "loader/windows/paths.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Pass = void (*)(Review&);

constexpr auto kPasses = std::to_array<Pass>({fold_alternatives,
                                              name_conda_dlls,
                                              find_lost_files,
                                              find_hidden_packages,
                                              blame_python_path,
                                              find_absent_module,
                                              blame_overwritten_requirements,
                                              blame_absent_requirements,
                                              blame_releases,
                                              find_builds_for_other_releases,
                                              find_forced_packages,
                                              find_unmet_pins,
                                              find_fellow_plugins,
                                              cure_skews,
                                              excuse_optional_parts,
                                              join_outside_libraries,
                                              find_harmful_import_order,
                                              find_old_runtime_order,
                                              name_modules_to_reorder,
                                              name_broken_imports});

// One for each environment that the report touches.
class Reviews {
 public:
  Reviews(const Checker& checker, const ReviewScope& scope) : checker_(checker), scope_(scope) {}

  std::deque<Review> all;

  // Null for a path outside any.
  Review* around(const std::string& path) {
    const HostKnowledge& knowledge = checker_.knowledge();
    const std::optional<PythonEnvironment>& own = knowledge.place_of(path).environment;
    // A wheel may put files anywhere in its venv, and an editable install leaves them outside it.
    for (Review& review : all) {
      if (own && !own->prefix.empty()) break;
      const PythonEnvironment& python = review.installed.python;
      const bool is_in_venv = python.kind == PythonEnvironment::Kind::Venv &&
                              is_within(review.files.real_folder_of(path), python.prefix);
      if (is_in_venv || (!python.interpreter.empty() && review.installed.with_library(path))) return &review;
    }
    if (!own) return nullptr;
    return &of(named_or_own(knowledge.named_python, *own));
  }

  Review& of(const PythonEnvironment& python) {
    const auto known = std::ranges::find_if(all, [&](const Review& review) {
      return review.installed.python.prefix == python.prefix &&
             review.installed.python.site_folders == python.site_folders;
    });
    return known == all.end() ? all.emplace_back(checker_, python, scope_) : *known;
  }

  void add_scanned(Target& target) {
    const std::string path = checker_.system().files.from_user_path(target.path);
    Review* review = around(path);
    if (!review) return;
    // Asking for each file's owner would search every record each time.
    const Package* owner =
        target.verdict == Verdict::Loads ? review->installed.with_library(path) : review->owner_of(path);
    if (!owner) return;
    target.package = *owner;
    for (Finding& finding : target.findings) {
      const Package* own = finding.package || finding.object.empty()
                               ? nullptr
                               : review->owner_of(review->files.from_user_path(finding.object));
      if (own) finding.package = *own;
    }
    review->parts.push_back({&target, path, owner});
    review->targets.push_back(&target);
    add_once(review->examined, owner);
  }

  // A file from elsewhere belongs to the environment whose libraries it is at odds with.
  void add_other(Target& target, bool is_named) {
    const FileTree& files = checker_.system().files;
    if (const std::string path = files.from_user_path(target.path);
        is_named && ModuleFile(path).is_tagged()) {
      const HostKnowledge& knowledge = checker_.knowledge();
      const auto& python = knowledge.named_python ? knowledge.named_python
                                                  : knowledge.active_python(ModuleFile(path).version());
      Review* review = around(path);
      if ((!review || review->installed.python.interpreter.empty()) && python) review = &of(*python);
      if (review) review->named.push_back(&target);
    }
    for (const Finding& finding : target.findings) {
      if (finding.severity == Severity::Note) continue;
      Strings paths = finding.providers;
      paths.insert(paths.begin(), files.from_user_path(finding.object));
      for (const std::string& path : paths) {
        Review* review = files.exists(path) ? around(path) : nullptr;
        if (review && !review->installed.all().empty()) return add_once(review->targets, &target);
      }
    }
  }

 private:
  const Checker& checker_;
  const ReviewScope& scope_;
};

void add_environments(Reviews& reviews, const ReviewScope& scope, const Checker& checker) {
  const FileTree& files = checker.system().files;
  for (const std::string& folder : scope.folders) {
    if (is_environment_prefix(files, folder))
      reviews.of(python_of_folder(checker.system(), files.canonical(folder)));
  }
  if (const auto& named = checker.knowledge().named_python;
      named && (scope.clues || scope.minds_working_folder))
    reviews.of(*named);
}

void add_scope(Reviews& reviews, const ReviewScope& scope, const Checker& checker) {
  for (const Package& package : scope.packages) {
    Review* review = reviews.around(package.manifest);
    if (const Package* own = review ? review->installed.same_as(package) : nullptr)
      add_once(review->examined, own);
  }
  for (const std::string& folder : scope.folders) {
    const std::string real = checker.system().files.canonical(folder);
    reviews.around(join_path(folder, "."));
    for (Review& review : reviews.all) {
      for (const Package* package : review.installed.all()) {
        if (is_within(package->manifest, real)) add_once(review.examined, package);
      }
    }
  }
}

}  // namespace

Review::Review(const Checker& judge, PythonEnvironment python, const ReviewScope& asked)
    : Inquiry(judge.inventory(), Depth::Scan),
      checker(judge),
      system(judge.system()),
      scope(asked),
      installed(judge.inventory(), std::move(python)) {}

Finding& Review::add(const Package* package, Cause cause, Fact message, Severity severity, std::string path) {
  if (path.empty()) {
    const Strings tops = installed.tops_of(*package);
    path = tops.empty() ? package->manifest : tops[0];
  }
  const Owner owner = package ? Owner(*package) : Owner();
  const Finding finding{.severity = severity,
                        .cause = cause,
                        .message = std::move(message),
                        .object = files.shown(path),
                        .package = owner,
                        .root = package ? package->manifest : path,
                        .is_of_packages = true};
  return added.emplace_back(Target{.path = files.shown(path), .findings = {finding}, .package = owner})
      .findings[0];
}

const Package* Review::owner_of(const std::string& path) const {
  if (const Package* package = installed.same_as(inventory.owners.of(path, false))) return package;
  if (const Package* package = installed.with_library(path)) return package;
  const auto holds_it = [&](const Package* package) {
    return std::ranges::any_of(installed.editable_homes_of(*package),
                               [&](const std::string& home) { return is_within(root(path), home); });
  };
  const auto found = std::ranges::find_if(installed.all(), holds_it);
  return found == installed.all().end() ? nullptr : *found;
}

bool Review::is_suspect(const Package& package) const { return scope.clues && has(scope.packages, package); }

const Package& Review::host_of(const Package& package) const {
  const Framework* framework = find_framework(normalised_name(package.name));
  const Package* host = framework ? installed.find(framework->name) : nullptr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the caller keeps it.
  return host ? *host : package;
}

const Binary* Review::object_of(const Finding& finding) const {
  return system.open(files.from_user_path(finding.object)).or_empty();
}

bool Review::needs_library_of(const Binary* binary, const Package& package) const {
  if (!binary) return false;
  const auto needs = binary->needs();
  return std::ranges::any_of(installed.libraries_of(package), [&](const std::string& path) {
    return binary->is_for_windows() ? has(needs, dll_key(base_name(path)), dll_key)
                                    : has(needs, base_name(path));
  });
}

const PackageSource& Review::source_of(const Package& package) const {
  if (const auto found = sources_.find(&package); found != sources_.end()) return found->second;
  return sources_.try_emplace(&package, files, installed.files_of(package), installed.python.module_folders())
      .first->second;
}

bool Review::is_superseded(const Package& package) const {
  return package.is_conda() && std::ranges::any_of(installed.files_of(package), [&](const std::string& path) {
           if (!matches_any_glob("*.dist-info/METADATA *.egg-info/PKG-INFO", path)) return false;
           const Package* wheel = installed.find(split(base_name(directory_of(path)), "-")[0]);
           return wheel && wheel->is_wheel() && has(installed.all(), wheel);
         });
}

void review_packages(const Checker& checker, Report& report, const ReviewScope& scope) {
  Reviews reviews(checker, scope);
  add_environments(reviews, scope, checker);
  for (Target& target : report.targets) {
    if (!target.loaded && report.question == Question::Loads) reviews.add_scanned(target);
    if (!target.package) reviews.add_other(target, report.question == Question::Loads && target.loaded);
  }
  add_scope(reviews, scope, checker);
  for (Review& review : reviews.all) {
    for (const Pass pass : kPasses) pass(review);
  }
  for (Review& review : reviews.all) {
    for (Target& target : review.added) {
      if (target.path.empty()) continue;
      if (has_error(target.findings)) target.verdict = Verdict::Fails;
      const auto same = std::ranges::find(report.targets, target.path, &Target::path);
      if (same == report.targets.end()) {
        report.targets.push_back(std::move(target));
        continue;
      }
      if (target.verdict == Verdict::Fails) same->verdict = Verdict::Fails;
      append(same->findings, target.findings);
      sort_by_severity(same->findings);
    }
  }
  for (Target& target : report.targets) {
    if (target.package) sort_by_severity(target.findings);
    if (!target.package) name_release_by_history(checker.inventory(), target);
  }
}

}  // namespace ldwhy
