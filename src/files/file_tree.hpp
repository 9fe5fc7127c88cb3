#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

// A value, or the errno of the failure. Absent files are routine, so they are not exceptions.
template <class T>
struct IoResult {
  T value{};
  int error = 0;

  explicit operator bool() const { return error == 0; }
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

enum class FileKind : uint8_t { Regular, Directory, Symlink, Special };

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
  auto operator<=>(const FileId&) const = default;
};

struct FileIdHash {
  size_t operator()(const FileId& id) const { return static_cast<size_t>(id.inode * 31 + id.device); }
};

struct FileStatus {
  FileKind kind = FileKind::Regular;
  FileId id;
  uint64_t size = 0;
  uint32_t mode = 0;
  uint32_t owner = 0;
  uint32_t group = 0;
};

// `bytes` stays valid while any copy of `storage` lives.
struct FileContent {
  std::string_view bytes;
  std::shared_ptr<const void> storage;
};

struct WholeFile {
  FileStatus status;
  FileContent content;
};

// Is shown the first kHeadSize bytes of a file, or all of a shorter one.
using HeadTest = bool (*)(std::string_view head);
constexpr size_t kHeadSize = 64;

struct DirectoryEntry {
  std::string name;
  FileKind kind = FileKind::Regular;
};

// A file system as a process on the target machine would see it. Safe to share between threads.
class FileTree {
 public:
  FileTree() = default;
  FileTree(const FileTree&) = delete;
  FileTree& operator=(const FileTree&) = delete;
  virtual ~FileTree() = default;

  virtual IoResult<FileStatus> status(const std::string& path) const = 0;
  // Does not follow a symlink in the last component.
  virtual IoResult<FileStatus> link_status(const std::string& path) const = 0;
  virtual IoResult<std::string> link_target(const std::string& path) const = 0;
  // Regular files only, so that a FIFO or a device never blocks a reader.
  virtual IoResult<FileContent> read(const std::string& path) const = 0;
  // Up to `length` bytes from the start: cheaper than read for telling what kind of file it is.
  virtual IoResult<std::string> read_head(const std::string& path, size_t length) const = 0;
  // For sifting the regular files of a listing. One whose head is not accepted fails with ENOEXEC.
  virtual IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) const;
  // Sorted by name, without `.` and `..`.
  virtual IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const = 0;
  virtual std::string working_directory() const = 0;

  // From a path as the user types it to a path in this tree, and back.
  virtual std::string from_user_path(const std::string& path) const { return path; }
  virtual std::string to_user_path(const std::string& path) const { return path; }

  virtual bool is_mounted_noexec(const std::string& /*path*/) const { return false; }
  virtual bool has_capabilities(const std::string& /*path*/) const { return false; }

  std::string absolute(std::string_view path) const;
  // Absolute, with every symlink and `..` resolved as the kernel would.
  virtual IoResult<std::string> real_path(const std::string& path) const;
  // The real path where there is one, and otherwise the absolute path.
  std::string canonical(const std::string& path) const;
  // The path to show to the user: the same file, without the detours that can be dropped safely.
  std::string shown(const std::string& path) const;
  bool exists(const std::string& path) const { return static_cast<bool>(status(path)); }
  bool is_directory(const std::string& path) const;
  bool is_same_file(const std::string& one, const std::string& other) const;

 protected:
  // What real_path builds on. `path` is absolute, and its parents hold no symlink and no dots.
  virtual IoResult<FileStatus> direct_status(const std::string& path) const { return link_status(path); }
  virtual IoResult<std::string> direct_link_target(const std::string& path) const {
    return link_target(path);
  }
  // Where `/` leads from `directory`: the target of an absolute symlink starts there, and `..` stops there.
  virtual std::string_view top_of(std::string_view /*directory*/) const { return "/"; }
  // As real_path, but a symlink in the last component is kept.
  IoResult<std::string> real_parent_path(const std::string& path) const;
};

// "path: reason", with the path as the user knows it.
std::string describe_io_error(const FileTree& files, const std::string& path, int error);

}  // namespace ldwhy
