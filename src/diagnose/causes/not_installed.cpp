#include "diagnose/causes/causes.hpp"
#include "diagnose/installing.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "inventory/system/databases.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/system_libraries.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// apt does nothing when it is asked to install a package that it has on record.
Owner package_that_lost(const Scene& scene, const Distribution& distribution, std::string_view library) {
  const std::string name = system_package_for(distribution, library, scene.machine);
  const auto records = installed_if_readable(scene.files, Package::Manager::Dpkg, name);
  return records.empty() ? Owner() : Owner(static_cast<const Package&>(records[0]));
}

void describe_namesakes(const Scene& scene, const MissingLibrary& missing, const std::string& name,
                        Finding& finding) {
  std::string runtime_only;
  for (const NearbyFile& file : scene.nearby->starting_with(format("lib{}.so", link_name(name)))) {
    const auto target = scene.files.link_target(*file.path);
    if (!file.binary && target && base_name(*file.path) == name) {
      finding.add(fact::leads_nowhere(scene.shown(*file.path), *target));
    } else if (!scene.is_link && is_link_time_stub(*file.path)) {
      finding.add(fact::is_only_stub(scene.shown(*file.path)));
    } else if (scene.is_from_log && base_name(*file.path) == name) {
      finding.add(fact::is_here(scene.describe(*file.path)));
    } else if (missing.is_link_name && runtime_only.empty() && scene.nearby->could_use(file)) {
      runtime_only = *file.path;
    }
  }
  if (runtime_only.empty()) return;
  finding.add(
      fact::has_only_runtime(scene.describe(runtime_only), name, scene.forms == Scene::Forms::ArchivesOnly));
  scene.reach(finding, missing, runtime_only);
}

void add_system_installation(const Scene& scene, const std::string& name, Finding& finding) {
  if (scene.is_on_macos)
    return finding.add(
        remedy::find_package().run("brew search " + shell_quoted(name.substr(0, name.find('.')))));
  const Distribution distribution = scene.is_under_musl && scene.is_from_log
                                        ? Distribution{Distribution::Installer::Apk}
                                        : distribution_of(scene.files);
  const std::string_view vendor = vendor_product_with(name);
  const auto cure =
      from_system(distribution, {name}, scene.machine.empty() ? native_machine() : scene.machine);
  const Owner lost = cure && !scene.is_from_log && scene.machine == native_machine()
                         ? package_that_lost(scene, distribution, name)
                         : Owner();
  if (lost)
    return finding.add(remedy::reinstall(lost).run(PackageTool(scene.inventory.system, *lost).reinstall()));
  // The other installers take any soname, whether or not a package has it.
  if (cure && (vendor.empty() || distribution.installer == Distribution::Installer::Apt))
    return finding.add(*cure);
  if (!vendor.empty()) return finding.add(remedy::install_from_vendor(vendor));
  const Strings search = system_search_words(distribution, name);
  finding.add(search.empty() ? remedy::install_unknown_package(name)
                             : remedy::find_package().run(shell_command(search)));
}

}  // namespace

Explanation lost_from_package(const Scene& scene, const MissingLibrary& missing) {
  if (scene.is_link || scene.is_from_log) return std::nullopt;
  // One package may open another's file by its path, as cffi does.
  const bool is_path = is_absolute(missing.name);
  const std::string name(is_path ? base_name(missing.name) : missing.name);
  const Owner package =
      is_path ? scene.inventory.owners.of(std::string(missing.name), false) : scene.owner(scene.user.path);
  Strings listed = package ? scene.inventory.recorded_libraries(*package, name) : Strings();
  std::erase_if(listed,
                [&](const std::string& path) { return !scene.is_on_windows && base_name(path) != name; });
  if (listed.empty() || std::ranges::any_of(listed, [&](const std::string& path) {
        return scene.files.link_status(path).error != ENOENT;
      }))
    return std::nullopt;
  Finding finding =
      scene.finding(Cause::NotInstalled, fact::is_lost_from(scene.user.path, name, package), missing.wants);
  finding.root = package->manifest;
  finding.add(fact::does_not_exist(scene.shown(listed[0]), false));
  finding.add(remedy::reinstall(package).run(PackageTool(scene.inventory.system, *package).reinstall()));
  return finding;
}

Finding not_installed(const Scene& scene, const MissingLibrary& missing) {
  const std::string name(base_name(missing.name));
  const File user = scene.describe(scene.user.path);
  Finding finding = scene.finding(Cause::NotInstalled,
                                  fact::not_installed(missing.is_preload ? File(Text()) : user, name,
                                                      missing.is_preload, scene.is_from_log),
                                  missing.wants);
  finding.root = name;
  finding.add(has_slash(missing.name) ? fact::does_not_exist(scene.shown(missing.name), scene.is_from_log)
                                      : scene.places_searched());
  describe_namesakes(scene, missing, name, finding);
  if (missing.is_preload) finding.add(remedy::stop_preloading(name));
  const bool is_of_cuda = is_cuda_library(name);
  const auto in_environment =
      missing.is_link_name || !user.owner
          ? std::nullopt
          : from_environment(scene.inventory.system, *user.owner, scene.user.binary, {name});
  if (is_gpu_driver(name)) {
    finding.add(fact::is_of_driver(name));
    finding.add(scene.is_link ? remedy::link_driver_stubs() : remedy::install_driver());
  } else if (is_of_cuda) {
    finding.add(fact::is_of_toolkit(name));
    finding.add(in_environment.value_or(
        remedy::install_cuda_library(name, wheel_with(name, cuda_release_used_by(scene.user.binary)))));
  } else if (missing.is_link_name) {
    const bool is_static = scene.forms == Scene::Forms::ArchivesOnly;
    finding.remedies.insert(is_static ? finding.remedies.end() : finding.remedies.begin(),
                            remedy::install_development_package(link_name(name), is_static, scene.machine));
  } else if (has_hashed_name(name) && user.owner && user.owner->is_wheel()) {
    finding.add(remedy::repair_wheel_again(name));
  } else {
    if (in_environment && user.owner->is_conda()) finding.add(*in_environment);
    add_system_installation(scene, name, finding);
    if (in_environment) finding.add(*in_environment);
    const std::string lighter =
        user.owner && user.owner->is_wheel() ? build_without(user.owner->name, name) : "";
    if (!lighter.empty()) finding.add(remedy::install_lighter_build(user.owner, lighter));
    if (!finding.remedies.back().advice.is(remedy::install_libraries) && lighter.empty() &&
        !scene.is_from_log)
      finding.add(remedy::name_other_tree());
  }
  if ((is_gpu_driver(name) || is_of_cuda) && !scene.is_link) finding.add(remedy::use_cpu_build(user));
  return finding;
}

}  // namespace ldwhy
