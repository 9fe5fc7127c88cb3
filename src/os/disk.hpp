#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace ldwhy {

// A value, or the errno of the failure. Absent files are routine, so they are not exceptions.
template <class T>
struct IoResult {
  T value{};
  int error = 0;

  explicit operator bool() const { return error == 0; }
  // A failure that nobody looked at ends the run, so that it never passes for an empty file.
  const T& operator*() const { return error ? throw SystemError("a file could not be read", error) : value; }
  const T* operator->() const { return &**this; }
  // Only where a file that cannot be read proves as little as one that is not there.
  const T& or_empty() const& { return value; }
  T or_empty() && { return std::move(value); }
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

// Bits of a file's mode.
constexpr uint32_t kSetsUser = 04000, kSetsGroup = 02000, kSticky = 01000;
constexpr uint32_t kOwnerWrites = 0200, kGroupWrites = 020, kOthersWrite = 02, kGroupRuns = 010,
                   kAnyoneRuns = 0111;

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

using FileTime = std::pair<int64_t, int64_t>;  // Seconds and nanoseconds.

// What only a file on disk has, and an edit must respect.
struct DiskMarks {
  bool has_other_names = false;  // Hard links.
  bool is_signed = false;        // For the kernel's integrity checks.
  FileTime modified{};
};

// Empty for a path that is not on disk, such as that of an archive's member.
DiskMarks disk_marks_of(const std::string& path);

// This machine's own files. Those of a target machine are behind a FileTree, which explains the shared names.
namespace disk {

IoResult<FileStatus> status(const std::string& path);
IoResult<FileStatus> link_status(const std::string& path);
IoResult<std::string> link_target(const std::string& path);
IoResult<FileContent> read(const std::string& path);
IoResult<std::string> read_head(const std::string& path, size_t length);
IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts);
IoResult<std::vector<DirectoryEntry>> list(const std::string& path);
std::string working_directory();
bool is_mounted_noexec(const std::string& path);
bool has_capabilities(const std::string& path);
bool is_same_file(const std::string& one, const std::string& other);
bool is_program(const std::string& path);  // That this user may run.
bool may_write(const std::string& path);

// For pipes, and for the kernel's files, which state no size. It stops once it has more than `most` bytes.
IoResult<std::string> read_stream(const std::string& path, size_t most = SIZE_MAX);
// Returns the errno, or 0.
int write(const std::string& path, std::string_view bytes);
void make_private_folder(const std::string& path);

}  // namespace disk
}  // namespace ldwhy
