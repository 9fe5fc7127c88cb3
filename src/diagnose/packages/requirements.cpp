#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/python.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "loader/windows/paths.hpp"
#include "python/modules.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// What should be installed, by the packages' own records, and is not.
namespace ldwhy {
namespace {

bool is_gone(const Review& review, const std::string& path) {
  return review.files.link_status(path).error == ENOENT;
}

// Its native files and its top-level modules. Slim images drop much else on purpose.
Strings lost_files_of(const Review& review, const Package& package) {
  Strings lost;
  for (const std::string& top : package.is_wheel() ? review.installed.tops_of(package) : Strings()) {
    const std::string path = has(base_name(top), '.') ? top : join_path(top, "__init__.py");
    if (!is_gone(review, path)) continue;
    // Packages that share a folder each bring an empty __init__.py, and it is a package without one too.
    const auto is_missed = [&](const RecordedFile& file) {
      return file.path == path && (file.size != 0U || is_gone(review, top));
    };
    if (std::ranges::any_of(files_of(review.files, package), is_missed)) lost.push_back(path);
  }
  for (const std::string& path : review.installed.libraries_of(package)) {
    if (!contains(path, "/tests/") && is_gone(review, path)) add_once(lost, path);
  }
  return lost.empty() || review.is_superseded(package) ? Strings() : lost;
}

void say_lost(const Review& review, const Package& package, const Strings& lost, Finding& finding) {
  finding.cause = Cause::NotInstalled;
  finding.is_of_packages = true;
  finding.confidence = Confidence::Proven;
  finding.root = package.manifest;
  finding.message = fact::has_lost_files(package, lost.size() - 1, review.shown(lost[0]));
  finding.evidence = {fact::usual_loss()};
  finding.remedies = {remedy::reinstall(package).run(PackageTool(review.system, package).reinstall())};
  finding.edits.clear();
}

bool lacks_library(const Finding& finding) {
  return finding.lacking == Lacking::Library && finding.severity != Severity::Note && !finding.is_optional &&
         !finding.is_of_packages && finding.cause != Cause::PythonMismatch && !is_gpu_driver(finding.missing);
}

bool would_bring(const Package& asker, const std::string& name, const std::string& library,
                 const Binary* user) {
  if (brings_library(asker.is_wheel(), name, library)) return true;
  if (asker.is_wheel() && name_in(wheel_with(library, cuda_release_in(name))) == name) return true;
  if (is_dll_name(library)) return !has_known_contents(name) && is_named_after_library(name, library);
  return user && !has_known_contents(name) && is_named_after_library(name, library) &&
         std::ranges::any_of(user->search_folders(),
                             [&](std::string_view entry) { return leads_into_package(entry, name); });
}

// A requirement without a pin would get the newest release, whose libraries may have other names.
Strings narrowed(const Review& review, const Package& package, Strings requirements) {
  std::vector<std::string_view> needs;
  for (const std::string& path : review.installed.libraries_of(package)) {
    const Binary* binary = review.system.open(path).or_empty();
    if (binary && !binary->is_for_windows()) append(needs, binary->needs());
  }
  for (std::string& requirement : requirements) {
    const std::string name = name_in(requirement);
    const int cuda = cuda_release_in(name);
    for (const std::string_view need :
         contains(requirement, "==") ? std::vector<std::string_view>() : needs) {
      const std::string source = package.is_wheel() ? wheel_with(need, cuda) : conda_package_with(need, cuda);
      const std::string bounds = source.substr(name_in(source).size());
      if (name_in(source) == name && !contains(requirement, bounds))
        requirement += (requirement == name ? "" : ",") + bounds;
    }
  }
  return requirements;
}

void say_absent(const Review& review, const Package& package, Finding& finding) {
  finding.cause = Cause::NotInstalled;
  finding.is_of_packages = true;
  finding.root = package.manifest + " requires";
  finding.message = fact::requirements_are_absent(package, unmet_requirements(review, package, true));
  finding.remedies = {remedy::meet_requirements(package).run(
      PackageTool(review.system, package)
          .install(narrowed(review, package, unmet_requirements(review, package))))};
  finding.edits.clear();
}

// Whether the import of the package around a lost DLL is sure to open it, and cannot do without.
bool is_missed_by_import(const Review& review, const std::string& path) {
  if (!review.installed.python.is_windows || !is_dll_name(path)) return false;
  const ImportTrace& trace = review.checker.knowledge().imports.on_windows.trace(
      review.installed.python, {{.path = path, .only_its_packages = true}});
  return std::ranges::any_of(trace.events, [&](const ImportEvent& event) {
    return event.kind == ImportEvent::Kind::OpensUnknownLibrary && event.branch == 0 &&
           event.failure == ImportEvent::Failure::EndsImport &&
           dll_key(base_name(event.path)) == dll_key(base_name(path));
  });
}

// Returns the package whose requirement it is.
const Package* blame_requirement(Review& review, const Package& user, Finding& finding) {
  for (const Package* package : review.installed.with_requirements(user)) {
    for (const std::string& requirement : review.absent_requirements.get(
             package, [&] { return unmet_requirements(review, *package, true); })) {
      if (!would_bring(*package, name_in(requirement), finding.missing, review.object_of(finding))) continue;
      say_absent(review, *package, finding);
      finding.confidence = Confidence::Proven;
      finding.evidence = {fact::comes_with(finding.missing, name_in(requirement))};
      return package;
    }
  }
  return nullptr;
}

// Another package has put its file in the place of the one that the user requires.
void blame_overwriting(const Review& review, const Package& user, const std::string& path, Finding& finding) {
  const std::vector<Package>& owners = review.inventory.owners.in_environment(path);
  if (owners.size() < 2) return;
  const auto required = review.installed.with_requirements(user);
  const auto is_replaced = [&](const RecordedFile& file) {
    return file.size && review.files.is_same_file(file.path, path) &&
           file.size != review.files.status(path).or_empty().size;
  };
  for (const Package& owner : owners) {
    if (!has(required, review.installed.same_as(owner)) ||
        std::ranges::none_of(libraries_of(review.files, owner), is_replaced))
      continue;
    Facts claims;
    for (const Package& other : owners) claims.push_back(fact::package(other));
    if (finding.cause != Cause::OverwrittenFile) {
      finding.evidence = {fact::each_installed(claims, review.shown(path), {})};
      finding.remedies.clear();
    }
    finding.cause = Cause::OverwrittenFile;
    finding.is_of_packages = true;
    finding.root = review.root(path);
    finding.message = fact::has_several_owners(owners.size(), path, finding.object);
    finding.remedies.insert(finding.remedies.begin(),
                            remedy::reinstall(owner).run(PackageTool(review.system, owner).reinstall()));
    finding.edits.clear();
    return;
  }
}

// A plugin need not require its framework.
void name_absent_host(Review& review, const Package* user, Finding& finding) {
  const auto built = history_of(review.object_of(finding));
  if (!built || review.installed.find(built->host) || !brings_library(true, built->host, finding.missing))
    return;
  const std::string requirement = format("{}=={}", built->host, built->releases.back());
  finding.cause = Cause::NotInstalled;
  finding.is_of_packages = true;
  finding.root = built->host;
  finding.evidence = {fact::comes_with(finding.missing, built->host),
                      fact::history_shows(finding.object, built->host, range_of(*built), false)};
  const PackageTool tool = user && user->is_wheel() ? PackageTool(review.system, *user)
                                                    : PackageTool(review.system, review.installed.python);
  finding.remedies = {remedy::install_host_release(built->host).run(tool.install({requirement}))};
}

}  // namespace

Strings unmet_requirements(const Review& review, const Package& package, bool only_absent) {
  Strings unmet;
  for (const Requirement& requirement : review.installed.requirements_of(package)) {
    const Package* other = review.installed.find(requirement.name);
    if (other && (only_absent || satisfies(other->version, requirement.specifier))) continue;
    add_once(unmet, requirement_text(requirement.name_to_install(), requirement.specifier));
  }
  return unmet;
}

void find_lost_files(Review& review) {
  std::map<const Package*, Strings> lost;
  const auto lost_from = [&](const Package* package) -> const Strings& {
    const auto [entry, is_new] = lost.try_emplace(package);
    if (is_new) entry->second = lost_files_of(review, *package);
    return entry->second;
  };
  std::vector<const Package*> reported;
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      const Package* user = lacks_library(finding) ? review.installed.same_as(finding.package) : nullptr;
      for (const Package* package :
           user ? review.installed.with_requirements(*user) : std::vector<const Package*>()) {
        const auto is_it = [&](const std::string& path) {
          return is_dll_name(path) ? dll_key(base_name(path)) == dll_key(finding.missing)
                                   : base_name(path) == finding.missing;
        };
        if (std::ranges::none_of(lost_from(package), is_it)) continue;
        say_lost(review, *package, lost_from(package), finding);
        reported.push_back(package);
        break;
      }
    }
  }
  for (const Package* package : review.examined) {
    const Strings& paths = lost_from(package);
    const auto says_so = [&](const Target* target) {
      return has(target->findings, package->manifest, &Finding::root);
    };
    if (paths.empty() || has(reported, package) ||
        (review.installed.python.is_windows && std::ranges::any_of(review.targets, says_so)))
      continue;
    const auto is_needed = [&](const std::string& path) {
      const Usage::Kind usage =
          path.ends_with(".py") ? Usage::Kind::OnImport : review.source_of(*package).usage_of(path).kind;
      return usage == Usage::Kind::OnImport || is_missed_by_import(review, path) ||
             (usage == Usage::Kind::Unmentioned && ModuleFile(path).is_tagged());
    };
    const auto needed = std::ranges::find_if(paths, is_needed);
    const bool is_grave = needed != paths.end() || review.is_suspect(*package);
    Finding& finding =
        review.add(package, Cause::NotInstalled, {}, is_grave ? Severity::Error : Severity::Warning);
    say_lost(review, *package, paths, finding);
    if (needed != paths.end()) add_broken_import(review, finding, *needed);
  }
}

void blame_overwritten_requirements(Review& review) {
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      const Package* user = review.installed.same_as(finding.package);
      if (!user || finding.lacking == Lacking::Nothing || finding.is_of_packages) continue;
      for (const std::string& path :
           finding.cause == Cause::OverwrittenFile ? Strings{finding.root} : finding.providers)
        blame_overwriting(review, *user, path, finding);
    }
  }
}

bool blame_requirement_for_module(Review& review, const std::string& importer, const std::string& module) {
  const Package* package = review.owner_of(importer);
  if (!package || !has(unmet_requirements(review, *package, true), normalised_name(module), name_in))
    return false;
  Finding& finding = review.add(package, Cause::NotInstalled, {}, Severity::Error);
  say_absent(review, *package, finding);
  finding.modules = {module};
  return true;
}

void blame_absent_requirements(Review& review) {
  std::vector<const Package*> reported;
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      if (!lacks_library(finding)) continue;
      const Package* user = review.installed.same_as(finding.package);
      reported.push_back(user ? blame_requirement(review, *user, finding) : nullptr);
      if (!reported.back()) name_absent_host(review, user, finding);
    }
  }
  for (const Package* package : review.examined) {
    if (has(reported, package) || review.installed.libraries_of(*package).empty() ||
        unmet_requirements(review, *package, true).empty() || review.is_superseded(*package))
      continue;
    say_absent(review, *package, review.add(package, Cause::NotInstalled, {}, Severity::Warning));
  }
}

}  // namespace ldwhy
