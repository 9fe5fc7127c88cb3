#pragma once

#include <deque>

#include "diagnose/packages/history.hpp"
#include "diagnose/packages/review.hpp"
#include "findings/facts/installed.hpp"
#include "python/installed.hpp"
#include "python/package_tool.hpp"
#include "python/usage.hpp"

// The passes of review_packages over one environment.
namespace ldwhy {

// A file that a scan has judged.
struct Part {
  Target* target;
  std::string path;
  const Package* owner;
};

// The releases of its host that a plugin was built for.
struct WantedRelease {
  std::string specifier{};
  Strings releases{};  // Those known to suit it, oldest first. If there are any, no other does.
  Fact description{};
  Facts evidence{};
  std::string flavour{};
  bool is_declared = false;

  bool admits(std::string_view version) const;
};

struct Skew {
  Finding* finding;
  const Package* plugin;  // Null for a file that was built by hand.
  const Package* host;
  WantedRelease wanted;
};

// Files whose names differ only in the release of a host that they are for.
struct BuildSet {
  const Package* host = nullptr;
  std::string prefix;  // Of their names.
  std::string folder;
  std::map<std::string, std::string> releases{};  // By path.

  // That of the one for the installed host, or nothing.
  std::string fitting_path() const;
};

class Review : public Inquiry {
 public:
  Review(const Checker& judge, PythonEnvironment python, const ReviewScope& asked);

  const Checker& checker;
  const TargetSystem& system;
  const ReviewScope& scope;
  InstalledPackages installed;
  std::vector<const Package*> examined;
  std::vector<Part> parts;
  std::vector<Target*> targets;  // Those of the parts, and the others with a finding in this environment.
  std::vector<Target*> named;    // Files that were judged in full.
  std::deque<Target> added;  // With one finding each, so that pointers stay valid. Reported if it has a path.
  std::vector<Skew> skews;
  // Of each package, once they have been asked for.
  Memo<std::vector<BuildSet>, const Package*> build_sets;
  Memo<Strings, const Package*> absent_requirements;
  Memo<bool, const Package*> loads_nothing;

  // About a package as a whole, or about `path` in it.
  Finding& add(const Package* package, Cause cause, Fact message, Severity severity, std::string path = "");
  bool is_explained(const Finding& finding) const {
    return finding.is_of_packages || has(skews, &finding, &Skew::finding);
  }
  // The failed import went through it.
  bool is_suspect(const Package& package) const;

  const Package* owner_of(const std::string& path) const;
  // For one of the packages that a framework comes in, the one that people name.
  const Package& host_of(const Package& package) const;
  // Null if the finding's file is not here.
  const Binary* object_of(const Finding& finding) const;
  bool needs_library_of(const Binary* binary, const Package& package) const;
  const PackageSource& source_of(const Package& package) const;
  // pip has replaced a conda package's files, and left its record.
  bool is_superseded(const Package& package) const;

 private:
  mutable std::map<const Package*, PackageSource> sources_;
};

// In their order. These may replace the findings of a target,
void fold_alternatives(Review& review);
// and these may not.
// On Windows, a wheel in a conda prefix finds the DLLs of conda's packages too.
void name_conda_dlls(Review& review);
void find_lost_files(Review& review);
void find_hidden_packages(Review& review);
void blame_python_path(Review& review);
void find_absent_module(Review& review);
void blame_overwritten_requirements(Review& review);
void blame_absent_requirements(Review& review);
void blame_releases(Review& review);
void find_builds_for_other_releases(Review& review);
// One that lacks its own requirements, and that others' pins rule out, was put in without a solver.
void find_forced_packages(Review& review);
void find_unmet_pins(Review& review);
// A command that left out the other plugins of a host would cure one import of several.
void find_fellow_plugins(Review& review);
void cure_skews(Review& review);
void excuse_optional_parts(Review& review);
void join_outside_libraries(Review& review);
void find_harmful_import_order(Review& review);
void find_old_runtime_order(Review& review);
void name_modules_to_reorder(Review& review);
void name_broken_imports(Review& review);

// From the best evidence that rules out the installed host. `object` is the plugin's file that fails, if any.
std::optional<WantedRelease> wanted_release(const Review& review, const Package* plugin, const Package& host,
                                            const std::string& object);
// The same release, if the plugin is for another device or another CUDA.
std::optional<WantedRelease> other_flavour(const Review& review, const Package& plugin, const Package& host);
// cpu, cu124 or nothing: from its version, or from the constant that its source has for that.
std::string flavour_of(const Review& review, const Package& package);
WantedRelease one_of(const Strings& releases);

const std::vector<BuildSet>& build_sets_of(const Review& review, const Package& package);

// The findings which say that a package lacks one of its own requirements, other than its framework.
std::vector<Finding*> unmet_needs(Review& review);
// Whether the module that this source file imports in vain is named like an absent requirement of its
// package.
bool blame_requirement_for_module(Review& review, const std::string& importer, const std::string& module);
// What it requires and does not have, each as an installer takes it.
Strings unmet_requirements(const Review& review, const Package& package, bool only_absent = false);
// The name that a reader would import in order to load this file: its package's if that does load it.
std::string import_that_loads(const Review& review, const std::string& path);
// `path` is a file of a package. It names the package if importing that gets there, and otherwise the module.
void add_broken_import(const Review& review, Finding& finding, const std::string& path);

}  // namespace ldwhy
