#pragma once

#include "os/disk.hpp"

namespace ldwhy {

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
  std::string real_folder_of(std::string_view path) const;
  // The path to show to the user: the same file, without the detours that can be dropped safely.
  std::string shown(const std::string& path) const;
  bool exists(const std::string& path) const { return static_cast<bool>(status(path)); }
  bool is_directory(const std::string& path) const;
  // Empty if there is no such file. Throws UsageError for one that is there and cannot be read.
  FileContent read_if_present(const std::string& path) const;
  bool is_same_file(const std::string& one, const std::string& other) const;
  bool are_neighbours(std::string_view one, std::string_view other) const;

 protected:
  // What real_path builds on. `path` is absolute, and its parents hold no symlink and no dots.
  virtual IoResult<FileStatus> direct_status(const std::string& path) const { return link_status(path); }
  virtual IoResult<std::string> direct_link_target(const std::string& path) const {
    return link_target(path);
  }
  // The folder of the files outside a RootTree's root. It is a `/` of its own, also through a tree above
  // that.
  static constexpr std::string_view kOutside{"/\0", 2};
  // As real_path, but a symlink in the last component is kept.
  IoResult<std::string> real_parent_path(const std::string& path) const;
};

// No file can name such a path, and the machine in question does not have it.
inline bool is_outside_root(std::string_view path) { return path.find('\0') != std::string_view::npos; }

// "path: reason", with the path as the user knows it.
std::string describe_io_error(const FileTree& files, const std::string& path, int error);

}  // namespace ldwhy
