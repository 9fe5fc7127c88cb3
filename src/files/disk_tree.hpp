#pragma once

#include "files/file_tree.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// This machine's own file system.
class DiskTree final : public FileTree {
 public:
  IoResult<FileStatus> status(const std::string& path) const override {
    if (!kRunsOnWindows) return disk::status(path);
    const auto entry = link_status(path);
    const bool leads_on = entry && entry->kind == FileKind::Symlink;
    return leads_on ? disk::status(path) : entry;
  }
  IoResult<FileStatus> link_status(const std::string& path) const override {
    return kRunsOnWindows ? statuses_.get(path, [&] { return disk::link_status(path); })
                          : disk::link_status(path);
  }
  IoResult<std::string> link_target(const std::string& path) const override {
    return disk::link_target(path);
  }
  IoResult<FileContent> read(const std::string& path) const override { return disk::read(path); }
  IoResult<std::string> read_head(const std::string& path, size_t length) const override {
    return disk::read_head(path, length);
  }
  IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) const override {
    return disk::read_if(path, accepts);
  }
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override {
    return disk::list(path);
  }
  std::string working_directory() const override { return working_directory_; }
  std::string from_user_path(const std::string& path) const override {
    return as_spelled_on_disk(from_native_path(path));
  }
  std::string to_user_path(const std::string& path) const override { return to_native_path(path); }
  IoResult<std::string> real_path(const std::string& path) const override {
    auto real = FileTree::real_path(path);
    if (real) real.value = as_spelled_on_disk(real.value);
    return real;
  }
  bool is_mounted_noexec(const std::string& path) const override { return disk::is_mounted_noexec(path); }
  bool has_capabilities(const std::string& path) const override { return disk::has_capabilities(path); }

 private:
  std::string working_directory_ = disk::working_directory();
  // Windows has to open a file to tell its status, and a scan asks for the same ones thousands of times.
  Memo<IoResult<FileStatus>> statuses_;
};

}  // namespace ldwhy
