#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/copy_choice.hpp"
#include "diagnose/toolchain_libraries.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/plugins.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {

namespace {

// The distribution chooses among the copies, through a link that may be lost.
bool advise_restoring_alternative(const Scene& scene, const std::string& name, Finding& finding) {
  const std::string link = scene.is_from_log || scene.is_on_windows ? "" : scene.nearby->broken_link(name);
  const std::string target = link.empty() ? "" : scene.files.link_target(link).or_empty();
  if (!target.starts_with("/etc/alternatives/")) return false;
  const std::string group(base_name(target));
  if (!scene.files.exists("/var/lib/dpkg/alternatives/" + group) &&
      !scene.files.exists("/var/lib/alternatives/" + group))
    return false;
  finding.root = link;
  finding.add(fact::leads_nowhere(scene.shown(link), target));
  finding.add(remedy::restore_alternative(name).run(shell_command({"update-alternatives", "--auto", group})));
  return true;
}

}  // namespace

Sources misplaced_copies(const Scene& scene, const MissingLibrary& missing) {
  // A second C library or Python in the process is no cure.
  const Explanation python = library_of_other_python(scene, missing);
  if (library_of_other_libc(scene, missing) || (python && python->edits.empty())) return {};
  if (scene.is_on_windows && must_be_installed(scene, missing)) return {};
  if (has_slash(missing.name) && (!missing.is_dependency || missing.refused)) return {};
  const std::string name(base_name(missing.name));
  const Strings meant = scene.paths_meant_for(missing);
  NearbyFiles files;
  for (const std::string& path : meant) files.push_back({&path, scene.inventory.open(path)});
  if (scene.forms != Scene::Forms::ArchivesOnly) append(files, scene.nearby->named(name));
  if (missing.is_link_name && files.empty())
    files = scene.nearby->named("lib" + std::string(link_name(name)) + ".a");
  for (const NearbyFile& file :
       scene.is_link ? NearbyFiles() : scene.nearby->starting_with("lib" + library_stem(name))) {
    if (file.binary && file.binary->own_name() == name) files.push_back(file);
  }
  // One that this machine would find shows only that the log's machine lacks it.
  if (scene.is_from_log && has(files, Zone::Searched, &NearbyFile::zone)) return {};
  std::erase_if(files, [&](const NearbyFile& file) {
    return !scene.nearby->could_use(file) || (!scene.is_link && is_link_time_stub(scene.root(*file.path)));
  });
  // The installation that the environment chooses comes before a chance find in the system's folders.
  const bool is_near =
      std::ranges::any_of(files, [](const NearbyFile& file) { return file.zone != Zone::Elsewhere; });
  if (const std::string held =
          is_near || scene.forms == Scene::Forms::ArchivesOnly ? "" : copy_in_toolchain(scene, name);
      !held.empty())
    return {{held, scene.inventory.open(held), Standing::Nearby, Zone::Elsewhere}};
  if (files.empty() && !scene.is_link) files = scene.nearby->named_in_scanned_trees(name);
  if (files.empty()) return {};

  Sources copies = sources_of(files);
  const auto defined = [&](const Source& copy) {
    return scene.defined_by(*copy.binary, missing.wants).size();
  };
  std::erase_if(copies, [&, most = defined(*std::ranges::max_element(copies, {}, defined))](
                            const Source& copy) { return defined(copy) < most; });
  // The user itself points to the first, and a link is tried before it is advised.
  return has(meant, copies[0].path) || scene.is_link ? Sources{copies[0]}
                                                     : likeliest_copies(scene, missing.name, copies);
}

Finding search_path(const Scene& scene, const MissingLibrary& missing, const Sources& copies) {
  Wants wants = missing.wants;
  for (Want& want : wants) want.is_in_doubt &= copies.empty() || !scene.definition(*copies[0].binary, want);
  Finding finding = scene.finding(Cause::SearchPath,
                                  fact::is_misplaced(scene.user.path, missing.name, scene.is_link), wants);
  finding.root += ' ' + missing.name;
  if (advise_restoring_alternative(scene, missing.name, finding)) return finding;
  if (copies.size() > 1) {
    leave_choice_open(scene, finding, missing.name, copies);
    return finding;
  }
  if (!copies.empty()) finding.add(fact::would_do(scene.describe(copies[0].path)));
  scene.reach(finding, missing, copies.empty() ? "" : copies[0].path);
  offer_static_runtime(scene, missing.name, finding);
  return finding;
}

}  // namespace ldwhy
