#include "diagnose/causes/causes.hpp"
#include "findings/facts/files.hpp"
#include "support/paths.hpp"

namespace ldwhy {

Explanation noexec_mount(const Scene& scene, const Attempt& file) {
  if (file.rejection != Rejection::NoexecMount) return std::nullopt;
  Finding finding{.cause = Cause::NoexecMount,
                  .message = fact::refused(file.path, describe_rejection(file)),
                  .remedies = {remedy::move_off_mount()}};
  if (scene.is_from_log) {
    finding.add(fact::cannot_be_mapped());
    return finding;
  }
  std::string& mount = finding.root = scene.root(file.path);
  while (mount != "/" && scene.files.is_mounted_noexec(std::string(directory_of(mount))))
    mount = std::string(directory_of(mount));
  finding.add(fact::mount_forbids(scene.shown(mount), scene.shown(file.path)));
  finding.add(remedy::allow_execution().run("mount -o remount,exec " + scene.quoted(mount)));
  return finding;
}

}  // namespace ldwhy
