#include "os/replace_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <deque>
#include <map>

#include "os/open_file.hpp"
#include "os/posix/leftovers.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kNewSuffix = ".ldwhy-new";
constexpr std::string_view kBackupSuffix = ".ldwhy-orig";
constexpr size_t kLongestAttribute = 1 << 16;
constexpr const char* kAccessList = "system.posix_acl_access";
constexpr const char* kCapabilities = "security.capability";

// With a leading dot, or ldconfig would take libfoo.so.1.2.ldwhy-orig for the newest release.
std::string beside(const std::string& path, std::string_view suffix) {
  return join_path(directory_of(path), format(".{}{}", base_name(path), suffix));
}

struct stat status_of(const OpenFile& file) {
  struct stat status{};
  file.require(fstat(file, &status) == 0);
  return status;
}

using Attributes = std::map<std::string, std::string>;

Attributes attributes_of(const OpenFile& file) {
  std::string names(kLongestAttribute, '\0');
  names.resize(static_cast<size_t>(std::max<ssize_t>(flistxattr(file, names.data(), names.size()), 0)));
  Attributes attributes;
  std::string value(kLongestAttribute, '\0');
  for (const std::string_view listed : tokens(names, {"\0", 1})) {
    const std::string name(listed);
    const ssize_t length = fgetxattr(file, name.c_str(), value.data(), value.size());
    file.require(length >= 0);
    attributes.emplace(name, value.substr(0, static_cast<size_t>(length)));
  }
  return attributes;
}

// Removed, unless it has been renamed.
class NewFile {
 public:
  explicit NewFile(std::string path) : path_(std::move(path)) { unlink(path_.c_str()); }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile() { unlink(path_.c_str()); }

  // A backup of a privileged program is given no privileges, since no update would ever reach it.
  void write(std::string_view bytes, const OpenFile& like, bool keeps_privileges = true) const {
    const OpenFile file(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR),
                        path_);
    file.write_at(0, bytes);
    const struct stat status = status_of(like);
    // In this order, since a change of owner clears the setuid bit and the capabilities.
    if (!has_owner_of(file, status)) {
      throw UsageError(
          format("{}: only root, or the owner of the original, can give it the same owner and group", path_));
    }
    copy_attributes(like, file, keeps_privileges);
    const mode_t mode = status.st_mode & (keeps_privileges ? ALLPERMS : ACCESSPERMS);
    file.require(fchmod(file, mode) == 0 && fsync(file) == 0);
  }

  bool rename_to(const std::string& path) const { return std::rename(path_.c_str(), path.c_str()) == 0; }

 private:
  static bool has_owner_of(const OpenFile& file, const struct stat& like) {
    const struct stat status = status_of(file);
    return (status.st_uid == like.st_uid && status.st_gid == like.st_gid) ||
           fchown(file, like.st_uid, like.st_gid) == 0;
  }

  static void copy_attributes(const OpenFile& from, const OpenFile& to, bool with_capabilities) {
    const Attributes wanted = attributes_of(from);
    Attributes present = attributes_of(to);
    // The folder's default list would let in users whom the original kept out.
    if (present.contains(kAccessList) && !wanted.contains(kAccessList))
      to.require(fremovexattr(to, kAccessList) == 0);
    for (const auto& [name, value] : wanted) {
      if ((present.contains(name) && present[name] == value) || (name == kCapabilities && !with_capabilities))
        continue;
      to.require(fsetxattr(to, name.c_str(), value.data(), value.size(), 0) == 0);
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
    const bool is_busy = flock(original_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy || disk::link_status(path_).or_empty().id != replacement.original ||
        disk_marks_of(path_).modified != replacement.modified)
      throw UsageError(format("{}: something else is changing it", path_));
    new_file_.emplace(beside(path_, kNewSuffix)).write(replacement.bytes, original_);
  }

  // For a hard link of the same file that is repaired too.
  void unlock() const { flock(original_, LOCK_UN); }

  void keep_original() {
    is_privileged_ = (status_of(original_).st_mode & (S_ISUID | S_ISGID)) ||
                     attributes_of(original_).contains(kCapabilities);
    backup_ = keep_backup();
  }

  void finish() {
    original_.require(new_file_->rename_to(path_));
    replacement_.backup = backup_;
    const OpenFile folder(open(std::string(directory_of(path_)).c_str(), O_RDONLY | O_CLOEXEC), path_);
    fsync(folder);
  }

  // Puts the original back, unless the backup is less than that.
  void undo() {
    if (backup_.empty()) return;
    if (replacement_.backup.empty()) {
      unlink(backup_.c_str());
    } else if (!is_privileged_ && std::rename(backup_.c_str(), path_.c_str()) == 0) {
      replacement_.backup.clear();
    }
  }

 private:
  // A second name for the original costs no space. An earlier backup is never overwritten.
  std::string keep_backup() const {
    std::string backup = beside(path_, kBackupSuffix);
    for (int number = 2; disk::link_status(backup); ++number) {
      if (!is_privileged_ && disk::is_same_file(backup, path_)) return backup;
      backup = beside(path_, format("~{}{}", number, kBackupSuffix));
    }
    if (!is_privileged_ && link(path_.c_str(), backup.c_str()) == 0) return backup;
    const auto content = disk::read(path_);
    if (!content) throw SystemError(path_, content.error);
    const NewFile copy(beside(path_, format("~{}", kNewSuffix)));
    copy.write(content->bytes, original_, false);
    original_.require(copy.rename_to(backup));
    return backup;
  }

  Replacement& replacement_;
  const std::string& path_;
  OpenFile original_;
  std::optional<NewFile> new_file_;
  std::string backup_;
  bool is_privileged_ = false;
};

}  // namespace

void replace_files(std::vector<Replacement>& replacements) {
  const Leftovers lock;  // Ctrl-C waits until the files are in place, or gone.
  std::deque<PendingReplacement> pending;
  for (size_t i = 0; i < replacements.size(); ++i) {
    for (size_t twin = 0; twin < i; ++twin) {
      if (replacements[twin].original == replacements[i].original) pending[twin].unlock();
    }
    pending.emplace_back(replacements[i]);
  }
  // The edits were only shown to be safe together.
  try {
    for (PendingReplacement& replacement : pending) replacement.keep_original();
    for (PendingReplacement& replacement : pending) replacement.finish();
  } catch (const std::runtime_error&) {
    for (PendingReplacement& replacement : pending) replacement.undo();
    throw;
  }
}

}  // namespace ldwhy
