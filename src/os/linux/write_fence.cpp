#include "os/linux/write_fence.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>

#include "os/posix/plumbing.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// Newer than Debian 12's headers. Landlock knows it from its third release.
constexpr uint64_t kTruncate = uint64_t{1} << 14;

bool allow(int rules, const char* folder, uint64_t access) {
  const Descriptor opened(open(folder, O_PATH | O_CLOEXEC));
  const landlock_path_beneath_attr rule{access, opened};
  return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

bool write_setting(const char* path, std::string_view text) {
  return write_all(Descriptor(open(path, O_WRONLY | O_CLOEXEC)), text) == 0;
}

// A mount that another covers, or that this user cannot reach, is out of harm's way already.
bool make_read_only(const char* path) {
  struct statvfs status{};
  if (statvfs(path, &status) != 0 || (status.f_flag & ST_RDONLY)) return true;
  // A user namespace may not clear these. Their values are those of the MS_ flags.
  const unsigned long kept = status.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
  return mount(nullptr, path, nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, nullptr) == 0 ||
         errno == EINVAL;
}

}  // namespace

bool confine_writes_to(const std::string& folder) {
  const long release = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (release < 1) return false;
  landlock_ruleset_attr writes{};
  writes.handled_access_fs = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                             LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                             LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                             LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                             (release >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) | (release >= 3 ? kTruncate : 0);
  const Descriptor rules(static_cast<int>(syscall(SYS_landlock_create_ruleset, &writes, sizeof writes, 0)));
  if (rules < 0) return false;
  // Not all of /dev: /dev/shm holds users' files.
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/pts"})
    allow(rules, device, LANDLOCK_ACCESS_FS_WRITE_FILE);
  return allow(rules, folder.c_str(), writes.handled_access_fs) &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, int{rules}, 0) == 0;
}

ReadOnlyView::ReadOnlyView(std::string writable_folder)
    : folder_(std::move(writable_folder)),
      user_map_(format("{0} {0} 1", geteuid())),
      group_map_(format("{0} {0} 1", getegid())) {
  std::FILE* table = setmntent("/proc/self/mounts", "re");
  if (!table) return;
  mntent entry{};
  std::array<char, size_t{4} * PATH_MAX> line{};
  while (getmntent_r(table, &entry, line.data(), line.size())) mounts_.emplace_back(entry.mnt_dir);
  endmntent(table);
}

bool ReadOnlyView::enter() const {
  const bool has_own_mounts =
      unshare(CLONE_NEWNS) == 0 ||
      (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
       write_setting("/proc/self/uid_map", user_map_) && write_setting("/proc/self/gid_map", group_map_));
  return has_own_mounts && !mounts_.empty() &&
         mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
         mount(folder_.c_str(), folder_.c_str(), nullptr, MS_BIND, nullptr) == 0 &&
         std::ranges::all_of(mounts_, [](const std::string& path) { return make_read_only(path.c_str()); });
}

}  // namespace ldwhy
