#include "diagnose/causes/causes.hpp"
#include "findings/facts/python.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "python/package_tool.hpp"

namespace ldwhy {
namespace {

std::string uninstall_command(const TargetSystem& system, const std::vector<Package>& owners) {
  Strings commands;
  for (const Package::Manager manager : {Package::Manager::Pip, Package::Manager::Conda}) {
    Strings names;
    for (const Package& package : owners) {
      if (package.manager == manager) add_once(names, package.name);
    }
    if (!names.empty())
      commands.push_back(
          PackageTool(system, *std::ranges::find(owners, manager, &Package::manager)).uninstall(names));
  }
  return join(commands, " && ");
}

// Whether its replacement by another release would give this finding.
bool is_suspect(const Scene& scene, const Finding& finding, const Source& source) {
  if (!source.binary || source.standing < Standing::Visible || is_toolchain_runtime(source.path))
    return false;
  if (source.is_own || finding.providers.empty()) return source.standing == Standing::Direct;
  return has(finding.providers, source.path) ||
         has(scene.inventory.owners.in_environment(source.path), finding.root, &Package::manifest);
}

}  // namespace

void blame_overwritten_file(const Scene& scene, Finding& finding) {
  constexpr std::array kConsequences{Cause::VersionSkew, Cause::CxxAbi, Cause::NotExported,
                                     Cause::NeverDefined, Cause::Unexplained};
  if (!has(kConsequences, finding.cause) || scene.is_from_log) return;
  for (const Source& source : scene.present) {
    if (!is_suspect(scene, finding, source)) continue;
    const std::vector<Package>& owners = scene.inventory.owners.in_environment(source.path);
    if (owners.size() < 2) continue;
    Facts claims;
    std::vector<Package> matching;
    for (const Package& package : owners) {
      claims.push_back(fact::package(package));
      const auto is_recorded = [&](const RecordedFile& file) {
        return file.size == source.binary->bytes().size() && scene.files.is_same_file(file.path, source.path);
      };
      if (std::ranges::any_of(libraries_of(scene.files, package), is_recorded)) matching.push_back(package);
    }
    if (finding.providers.empty()) {
      finding.evidence.clear();
      finding.confidence = Confidence::Likely;
    }
    finding.cause = Cause::OverwrittenFile;
    finding.root = scene.root(source.path);
    finding.message =
        fact::has_several_owners(owners.size(), source.path, source.is_own ? "" : scene.user.path);
    finding.add(fact::each_installed(claims, scene.shown(source.path),
                                     matching.size() == 1 ? Owner(matching[0]) : Owner()));
    finding.remedies = {remedy::remove_all_owners().run(uninstall_command(scene.inventory.system, owners))};
    return;
  }
}

}  // namespace ldwhy
