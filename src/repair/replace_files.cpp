#include "repair/replace_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <deque>

#include "files/disk_tree.hpp"
#include "repair/descriptor.hpp"
#include "repair/refusal.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kNewSuffix = ".ldwhy-new";
constexpr std::string_view kBackupSuffix = ".ldwhy-orig";
constexpr size_t kLongestAttribute = 1 << 16;

// With a leading dot, or ldconfig would take libfoo.so.1.2.ldwhy-orig for the newest release.
std::string beside(const std::string& path, std::string_view suffix) {
  return join_path(directory_of(path), format(".{}{}", base_name(path), suffix));
}

// Ctrl-C waits until the files are in place, or gone.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &earlier_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

// Removed, unless it has been renamed.
class NewFile {
 public:
  explicit NewFile(std::string path) : path_(std::move(path)) { unlink(path_.c_str()); }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile() { unlink(path_.c_str()); }

  void write(std::string_view bytes, const Descriptor& like) const {
    const Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR),
                          path_);
    file.write_at(0, bytes);
    struct stat status{};
    like.require(fstat(like.number(), &status) == 0);
    // In this order, since a change of owner clears the setuid bit and the capabilities.
    const bool has_owner = fchown(file.number(), status.st_uid, status.st_gid) == 0;
    file.require(has_owner || !(status.st_mode & (S_ISUID | S_ISGID)));
    copy_attributes(like, file);
    file.require(fchmod(file.number(), status.st_mode & ALLPERMS) == 0 && fsync(file.number()) == 0);
  }

  bool rename_to(const std::string& path) const { return std::rename(path_.c_str(), path.c_str()) == 0; }

 private:
  static void copy_attributes(const Descriptor& from, const Descriptor& to) {
    std::string names(kLongestAttribute, '\0');
    names.resize(
        static_cast<size_t>(std::max<ssize_t>(flistxattr(from.number(), names.data(), names.size()), 0)));
    std::string value(kLongestAttribute, '\0');
    for (const std::string_view listed : tokens(names, {"\0", 1})) {
      const std::string name(listed);
      const ssize_t length = fgetxattr(from.number(), name.c_str(), value.data(), value.size());
      const bool is_copied = length >= 0 && fsetxattr(to.number(), name.c_str(), value.data(),
                                                      static_cast<size_t>(length), 0) == 0;
      to.require(is_copied || name != "security.capability");
    }
  }

  std::string path_;
};

class PendingReplacement {
 public:
  explicit PendingReplacement(Replacement& replacement)
      : replacement_(replacement),
        path_(replacement.path),
        original_(open(path_.c_str(), O_RDONLY | O_CLOEXEC), path_) {
    const bool is_busy = flock(original_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy || DiskTree().link_status(path_)->id != replacement.original)
      throw Refusal(format("{}: something else is changing it", path_));
    new_file_.emplace(beside(path_, kNewSuffix)).write(replacement.bytes, original_);
  }

  // For a hard link of the same file that is repaired too.
  void unlock() const { flock(original_.number(), LOCK_UN); }

  void finish() {
    const std::string backup = keep_backup();
    original_.require(new_file_->rename_to(path_));
    replacement_.backup = backup;
    const Descriptor folder(open(std::string(directory_of(path_)).c_str(), O_RDONLY | O_CLOEXEC), path_);
    fsync(folder.number());
  }

 private:
  // A second name for the original costs no space. An earlier backup is never overwritten.
  std::string keep_backup() const {
    const DiskTree disk;
    std::string backup = beside(path_, kBackupSuffix);
    for (int number = 2; disk.link_status(backup); ++number) {
      if (disk.is_same_file(backup, path_)) return backup;
      backup = beside(path_, format("~{}{}", number, kBackupSuffix));
    }
    if (link(path_.c_str(), backup.c_str()) == 0) return backup;
    const auto content = disk.read(path_);
    errno = content.error;
    original_.require(static_cast<bool>(content));
    const NewFile copy(beside(path_, format("~{}", kNewSuffix)));
    copy.write(content->bytes, original_);
    original_.require(copy.rename_to(backup));
    return backup;
  }

  Replacement& replacement_;
  const std::string& path_;
  Descriptor original_;
  std::optional<NewFile> new_file_;
};

}  // namespace

void replace_files(std::vector<Replacement>& replacements) {
  const SignalsHeld held;
  std::deque<PendingReplacement> pending;
  for (size_t i = 0; i < replacements.size(); ++i) {
    for (size_t twin = 0; twin < i; ++twin) {
      if (replacements[twin].original == replacements[i].original) pending[twin].unlock();
    }
    pending.emplace_back(replacements[i]);
  }
  for (PendingReplacement& replacement : pending) replacement.finish();
}

bool is_left_by_fix(std::string_view path) {
  return path.ends_with(kBackupSuffix) || path.ends_with(kNewSuffix);
}

}  // namespace ldwhy
