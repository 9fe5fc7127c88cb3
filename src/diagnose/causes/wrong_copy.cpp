#include "diagnose/causes/causes.hpp"
#include "diagnose/copy_choice.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// `would_do` tells the copies that have what `winner` lacks, as `rival` has.
Finding report(const Scene& scene, const Source& winner, const Source& rival, const Wants& wants,
               std::string_view version, const std::function<bool(const Binary&)>& would_do) {
  Sources better{rival};
  // Where the loader's order does not choose among them.
  if (!rival.route) {
    better = scene.copies_of(winner);
    std::erase_if(better, [&](const Source& copy) { return !would_do(*copy.binary); });
    better = likeliest_copies(scene, base_name(rival.path), better);
  }
  Finding finding =
      scene.finding(Cause::WrongCopy, fact::copy_lacks(scene.user.path, winner.path, mention(wants), version),
                    wants, winner);
  finding.root = scene.root(winner.path);
  scene.replace(finding, winner, better);
  return finding;
}

Finding presume(const Scene& scene, const Source& library, const Wants& wants, std::string_view version,
                Fact evidence) {
  Finding finding =
      scene.finding(Cause::WrongCopy, fact::meets_other_copy(scene.user.path, library.path), wants, library);
  finding.add(std::move(evidence));
  finding.remedies = {remedy::hide_other_copy(library.path), remedy::update_copy(library.path, version)};
  return finding;
}

// Programs of the system, of conda and of Nix each come with their own runtimes.
enum class Origin : uint8_t { Other, System, Conda, Nix };

Origin origin_of(std::string_view typed) {
  const std::string path = without_dots(typed);
  if (matches_any_glob("/nix/store/* /gnu/store/*", path)) return Origin::Nix;
  if (matches_any_glob("*conda* *mamba* *miniforge* */envs/* */.pixi/*", path)) return Origin::Conda;
  return matches_any_glob("/lib* /usr/lib*", path) && !contains(path, "-packages/") ? Origin::System
                                                                                    : Origin::Other;
}

// What the paths in a log show.
Explanation copy_from_elsewhere(const Scene& scene, const MissingVersions& missing) {
  const std::string& path = missing.library.path;
  const std::string_view version = missing.versions.back();
  const Origin user = origin_of(scene.user.path);
  const Origin library = origin_of(path);
  const bool are_known = is_absolute(path) && is_absolute(scene.user.path);
  // The runtime is the program's own, so the stray is the library that asks.
  if (are_known && library == Origin::Nix && user != Origin::Nix &&
      is_shared_library_name(base_name(scene.user.path)))
    return presume(scene, scene.user, missing.wants, "", fact::is_stray(scene.user.path, path));
  const bool is_foreign = user == Origin::System || user == Origin::Nix ? library != user
                          : is_part_of_c_library(path)                  ? library == Origin::Other
                                                       : user == Origin::Conda && library != user;
  if (version != "GLIBC_PRIVATE" && !(are_known && is_foreign)) return std::nullopt;
  return presume(scene, missing.library, missing.wants, version, fact::is_stray(path, scene.user.path));
}

}  // namespace

Explanation wrong_copy(const Scene& scene, const Wants& wants) {
  Explanation best;
  for (const Source& winner : scene.present) {
    if (winner.standing < Standing::Visible || winner.path == scene.user.path) continue;
    for (const Source& rival : scene.copies_of(winner)) {
      const Wants defined = scene.defined_by(*rival.binary, wants);
      if (defined.size() <= (best ? best->symbols.size() : 0)) continue;
      best = report(scene, winner, rival, defined, "", [&](const Binary& copy) {
        return scene.defined_by(copy, defined).size() == defined.size();
      });
    }
  }
  if (best) return best;
  // The version was found, so the library in the log is a build of the right release that is not the same.
  if (const std::string_view version = wants[0].version;
      scene.is_from_log && !version.empty() && runtime_with(version).empty())
    return presume(scene, scene.present[0], wants, "",
                   fact::was_linked_against(version, scene.present[0].path));
  const Wants of_glibc = those_where(wants, [](const Want& want) { return want.version == "GLIBC_PRIVATE"; });
  return of_glibc.empty() ? std::nullopt
                          : scene.foreign_copy(
                                {{std::string(of_glibc[0].stated.library)}, {of_glibc[0].version}, of_glibc});
}

Explanation wrong_copy_of_versions(const Scene& scene, const MissingVersions& missing) {
  if (scene.is_from_log) return copy_from_elsewhere(scene, missing);
  const auto would_do = [&](const Binary& copy) {
    return std::ranges::all_of(missing.versions, [offered = copy.versions()](std::string_view version) {
      return has(offered, version);
    });
  };
  for (const Source& rival : scene.copies_of(missing.library)) {
    if (would_do(*rival.binary))
      return report(scene, missing.library, rival, missing.wants, missing.versions.back(), would_do);
  }
  return is_toolchain_runtime(missing.library.path) ? scene.foreign_copy(missing) : std::nullopt;
}

}  // namespace ldwhy
