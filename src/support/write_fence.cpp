#include "support/write_fence.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace ldwhy {
namespace {

// Newer than Debian 12's headers. Landlock knows it from its third release.
constexpr uint64_t kTruncate = uint64_t{1} << 14;

bool allow(int rules, const char* folder, uint64_t access) {
  const landlock_path_beneath_attr rule{access, open(folder, O_PATH | O_CLOEXEC)};
  const bool is_added = syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
  close(rule.parent_fd);
  return is_added;
}

}  // namespace

void confine_writes_to(const std::string& folder) {
  const long release = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (release < 1) return;
  landlock_ruleset_attr writes{};
  writes.handled_access_fs = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                             LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                             LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                             (release >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) | (release >= 3 ? kTruncate : 0);
  const auto rules = static_cast<int>(syscall(SYS_landlock_create_ruleset, &writes, sizeof writes, 0));
  if (rules < 0) return;
  // Not all of /dev: /dev/shm holds users' files.
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/pts"})
    allow(rules, device, LANDLOCK_ACCESS_FS_WRITE_FILE);
  if (allow(rules, folder.c_str(), writes.handled_access_fs) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    syscall(SYS_landlock_restrict_self, rules, 0);
  close(rules);
}

}  // namespace ldwhy
