#include "diagnose/causes/causes.hpp"
#include "findings/facts/libraries.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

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

Remedy installation_of(const Scene& scene, const std::string& name) {
  const SystemLibrary* known = find_system_library(name);
  const bool has_rpm = scene.files.exists("/etc/redhat-release");
  if (scene.is_on_macos)
    return remedy::find_package().run("brew search " + shell_quoted(name.substr(0, name.find('.'))));
  if (scene.is_under_musl && (scene.is_from_log || scene.files.exists("/etc/alpine-release")))
    return remedy::install_library(false).run("apk add " + shell_quoted("so:" + name));
  if (known)
    return remedy::install_library(true).run(has_rpm ? format("dnf install {}", known->red_hat)
                                                     : format("apt-get install {}", known->debian));
  return remedy::find_package().run(has_rpm ? "dnf provides " + shell_quoted("*/" + name)
                                            : "apt-file search " + shell_quoted('/' + name));
}

}  // namespace

Explanation lost_from_package(const Scene& scene, const MissingLibrary& missing) {
  const Owner package = scene.is_link || scene.is_from_log ? Owner() : scene.owner(scene.user.path);
  std::vector<RecordedFile> listed =
      package ? libraries_of(scene.files, *package) : std::vector<RecordedFile>();
  std::erase_if(listed, [&](const RecordedFile& file) { return base_name(file.path) != missing.name; });
  if (listed.empty() || std::ranges::any_of(listed, [&](const RecordedFile& file) {
        return scene.files.link_status(file.path).error != ENOENT;
      }))
    return std::nullopt;
  Finding finding = scene.finding(Cause::NotInstalled,
                                  fact::is_lost_from(scene.user.path, missing.name, package), missing.wants);
  finding.root = package->manifest;
  finding.add(fact::does_not_exist(scene.shown(listed[0].path), false));
  finding.add(replacement_of(scene, scene.user.path));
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
  const std::string_view wheel = cuda_wheel_with(name);
  if (is_gpu_driver(name)) {
    finding.add(fact::is_of_driver(name));
    finding.add(scene.is_link ? remedy::link_driver_stubs() : remedy::install_driver());
  } else if (!wheel.empty()) {
    finding.add(fact::is_of_toolkit(name));
    finding.add(remedy::install_cuda_library(name, wheel));
  } else if (missing.is_link_name) {
    const bool is_static = scene.forms == Scene::Forms::ArchivesOnly;
    finding.remedies.insert(is_static ? finding.remedies.end() : finding.remedies.begin(),
                            remedy::install_development_package(link_name(name), is_static, scene.machine));
  } else {
    finding.add(installation_of(scene, name));
    const std::string lighter =
        user.owner && user.owner->is_wheel() ? build_without(user.owner->name, name) : "";
    if (!lighter.empty()) finding.add(remedy::install_lighter_build(user.owner, lighter));
    if (!find_system_library(name) && !scene.is_from_log) finding.add(remedy::name_other_tree());
  }
  if ((is_gpu_driver(name) || !wheel.empty()) && !scene.is_link) finding.add(remedy::use_cpu_build(user));
  return finding;
}

}  // namespace ldwhy
