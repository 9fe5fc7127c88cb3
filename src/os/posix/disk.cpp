#include "os/disk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "os/mapping.hpp"
#include "os/posix/plumbing.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

FileKind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::Regular;
  if (S_ISDIR(mode)) return FileKind::Directory;
  return S_ISLNK(mode) ? FileKind::Symlink : FileKind::Special;
}

IoResult<FileStatus> status_at(int directory, const char* path, int flags) {
  struct stat raw{};
  if (fstatat(directory, path, &raw, flags) != 0) return {.error = errno};
  return {{.kind = kind_of(raw.st_mode),
           .id = {raw.st_dev, raw.st_ino},
           .size = static_cast<uint64_t>(raw.st_size),
           .mode = raw.st_mode & 07777U,
           .owner = raw.st_uid,
           .group = raw.st_gid}};
}

// Such a failure says nothing about the file, so no verdict may rest on it.
template <class T>
IoResult<T> vetted(const std::string& path, IoResult<T> result) {
  const int error = result.error;
  if (error != ENOMEM && error != EMFILE && error != ENFILE && error != EAGAIN && error != EIO) return result;
  const char* hint = error == ENOMEM ? "; raise ulimit -v" : error == EMFILE ? "; raise ulimit -n" : "";
  throw UsageError(format("{}: ldwhy could not read it: {}{}", path, std::strerror(error), hint));
}

class RegularFile {
 public:
  explicit RegularFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    status_ = descriptor_ < 0 ? vetted<FileStatus>(path, {.error = errno})
                              : status_at(descriptor_, "", AT_EMPTY_PATH);
    if (status_ && status_->kind != FileKind::Regular) {
      status_.error = status_->kind == FileKind::Directory ? EISDIR : ENODEV;
    }
  }

  const FileStatus& status() const { return *status_; }
  int error() const { return status_.error; }
  size_t size() const { return status_->size; }

  // Never past the stated size: a file of the kernel states none, and reading it may consume or fail.
  IoResult<std::string> read_up_to(size_t length) const {
    std::string bytes(std::min(length, size()), '\0');
    size_t done = 0;
    while (done < bytes.size()) {
      const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
      if (count < 0) return {.error = errno};
      if (count == 0) break;
      done += static_cast<size_t>(count);
    }
    bytes.resize(done);
    return {std::move(bytes)};
  }

  IoResult<FileContent> content(const std::string& path) const {
    if (size() == 0) return {};
    // Mapping a page or two, and unmapping it, costs more than a copy.
    constexpr size_t kLargestCopied = 8192;
    if (size() > kLargestCopied && deserves_mapping(size())) return map_file(descriptor_, size(), path);
    auto bytes = read_up_to(size());
    const auto copy = std::make_shared<const std::string>(std::move(bytes.value));
    return {{.bytes = *copy, .storage = copy}, bytes.error};
  }

 private:
  Descriptor descriptor_;
  IoResult<FileStatus> status_;
};

}  // namespace

DiskMarks disk_marks_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {.has_other_names = status.st_nlink > 1,
          .is_signed = getxattr(path.c_str(), "security.ima", nullptr, 0) > 0,
          .modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

namespace disk {

std::string working_directory() {
  std::array<char, PATH_MAX> buffer{};
  return getcwd(buffer.data(), buffer.size()) ? buffer.data() : "/";
}

IoResult<FileStatus> status(const std::string& path) { return status_at(AT_FDCWD, path.c_str(), 0); }

IoResult<FileStatus> link_status(const std::string& path) {
  return status_at(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW);
}

IoResult<std::string> link_target(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t length = readlink(path.c_str(), buffer.data(), buffer.size());
  if (length < 0) return {.error = errno};
  return {std::string(buffer.data(), static_cast<size_t>(length))};
}

IoResult<FileContent> read(const std::string& path) {
  const RegularFile file(path);
  return file.error() ? IoResult<FileContent>{.error = file.error()} : vetted(path, file.content(path));
}

IoResult<std::string> read_head(const std::string& path, size_t length) {
  const RegularFile file(path);
  return file.error() ? IoResult<std::string>{.error = file.error()} : vetted(path, file.read_up_to(length));
}

IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) {
  const RegularFile file(path);
  if (file.error()) return {.error = file.error()};
  const auto head = file.read_up_to(kHeadSize);
  if (!head || !accepts(*head)) return {.error = head ? ENOEXEC : head.error};
  auto content = vetted(path, file.content(path));
  return {{file.status(), std::move(content.value)}, content.error};
}

IoResult<std::vector<DirectoryEntry>> list(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
  if (!directory) return vetted<std::vector<DirectoryEntry>>(path, {.error = errno});
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = readdir(directory.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const FileKind kind =
        entry->d_type == DT_UNKNOWN
            ? status_at(dirfd(directory.get()), entry->d_name, AT_SYMLINK_NOFOLLOW).or_empty().kind
            : kind_of(DTTOIF(entry->d_type));
    entries.push_back({std::string(name), kind});
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return {std::move(entries)};
}

bool is_mounted_noexec(const std::string& path) {
  struct statvfs mount{};
  return statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0;
}

bool has_capabilities(const std::string& path) {
  return getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
}

bool is_same_file(const std::string& one, const std::string& other) {
  const auto first = status(one);
  const auto second = status(other);
  return first && second && first->id == second->id;
}

bool is_program(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && status(path).or_empty().kind != FileKind::Directory;
}

bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

IoResult<std::string> read_stream(const std::string& path, size_t most) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file < 0 ? IoResult<std::string>{.error = errno} : read_to_end(file, most);
}

int write(const std::string& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE));
  return file < 0 ? errno : write_all(file, bytes);
}

void make_private_folder(const std::string& path) { mkdir(path.c_str(), S_IRWXU); }

}  // namespace disk
}  // namespace ldwhy
