#include "diagnose/causes/causes.hpp"
#include "diagnose/copy_choice.hpp"
#include "findings/facts/libraries.hpp"
#include "support/paths.hpp"

namespace ldwhy {

Explanation baked_path(const Scene& scene, const MissingLibrary& missing, const Sources& copies) {
  const std::string& path = missing.name;
  if (!has_slash(path) || !missing.is_dependency || scene.is_link ||
      (scene.user.binary && !scene.user.binary->depends_on(path)))
    return std::nullopt;
  Finding finding =
      scene.finding(Cause::BakedPath, fact::needs_by_build_path(scene.user.path, path), missing.wants);
  finding.root += ' ' + path;
  finding.add(fact::depends_on_path(path, is_absolute(path)));
  if (copies.size() > 1) {
    leave_choice_open(scene, finding, path, copies);
    return finding;
  }
  finding.add(copies.empty() ? fact::must_be_installed_too(path)
                             : fact::would_do(scene.describe(copies[0].path)));
  scene.reach(finding, missing, copies.empty() ? "" : copies[0].path);
  return finding;
}

}  // namespace ldwhy
