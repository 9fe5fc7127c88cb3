#include "diagnose/causes/causes.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/runtimes.hpp"
#include "python/package_tool.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

std::string_view version_of(const Want& want) {
  return want.version.empty() ? version_implied_by(want.name()) : want.version;
}

void add_remedies(const Scene& scene, const File& library, std::string_view wanted, std::string_view newest,
                  Finding& finding) {
  const File user = scene.describe(scene.user.path);
  const std::string release = release_that_introduced(wanted);
  const std::string available = release_that_introduced(newest);
  if (scene.is_link) {
    finding.remedies = {remedy::use_newer_toolchain(release), remedy::rebuild_with_compiler(user, available)};
  } else if (runtime_with(wanted) == "libc.so.6") {
    finding.remedies = {remedy::install_for_older_glibc(user, scene.loader),
                        remedy::use_newer_glibc(release, distributions_with(wanted))};
  } else {
    Remedy upgrade = remedy::upgrade_runtime(library, release);
    if (library.owner && !library.owner->is_of_system())
      upgrade.command = PackageTool(scene.inventory.system, *library.owner).upgrade();
    if (!library.owner && contains(library.path, "conda"))
      upgrade.command = "conda install -c conda-forge libstdcxx-ng libgcc-ng";
    finding.remedies = {upgrade, remedy::rebuild_with_compiler(user, available)};
  }
}

}  // namespace

Explanation runtime_without_versions(const Scene& scene, const MissingVersions& missing) {
  const Source& source = missing.library;
  const std::string_view wanted = missing.versions.back();
  const auto offered = source.binary ? source.binary->versions() : std::vector<std::string_view>();
  const std::string_view newest = newest_in_series(offered, wanted);
  const bool is_runtime = !runtime_with(wanted).empty() || is_toolchain_runtime(source.name());
  if (!is_runtime || (source.binary && (offered.empty() || compare_naturally(wanted, newest) <= 0)))
    return std::nullopt;

  const File library = scene.describe(source.path);
  Finding finding = scene.finding(
      Cause::RuntimeTooOld, fact::needs_newer(scene.user.path, source.name(), wanted), missing.wants, source);
  finding.root = runtime_with(wanted) == "libc.so.6" ? std::string(wanted)
                                                     : scene.root(source.path) + ' ' + std::string(wanted);
  if (source.binary) finding.add(fact::goes_up_to(library, newest));
  if (const std::string release = release_that_introduced(wanted); !release.empty())
    finding.add(fact::came_with(wanted, release, distributions_with(wanted)));
  for (const std::string_view version : missing.versions) {
    Strings askers;
    for (const Want& want : missing.wants) {
      if (version_of(want) == version) askers.push_back(qualified_name(want.name()));
    }
    if (!askers.empty()) finding.add(fact::is_asked_for_by(version, askers));
  }
  add_remedies(scene, scene.is_from_log ? File(library.path) : library, wanted, newest, finding);
  return finding;
}

// The symbols themselves may carry the versions, as in a link or a log.
Explanation runtime_too_old(const Scene& scene, const Wants& wants) {
  const auto first =
      std::ranges::find_if(wants, [](const Want& want) { return !runtime_with(version_of(want)).empty(); });
  if (first == wants.end()) return std::nullopt;
  const std::string_view runtime = runtime_with(version_of(*first));
  const auto found = std::ranges::find_if(
      scene.present, [&](const Source& source) { return source.name().starts_with(runtime); });
  MissingVersions missing{
      found == scene.present.end() || scene.is_from_log
          ? Source{std::string(runtime), nullptr, Standing::Direct}
          : *found,
      {},
      those_where(wants, [&](const Want& want) { return runtime_with(version_of(want)) == runtime; })};
  for (const Want& want : missing.wants) add_once(missing.versions, version_of(want));
  std::ranges::sort(missing.versions, is_older_version);
  return runtime_without_versions(scene, missing);
}

}  // namespace ldwhy
