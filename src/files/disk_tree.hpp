#pragma once

#include "files/file_tree.hpp"

namespace ldwhy {

// This machine's own file system.
class DiskTree final : public FileTree {
 public:
  DiskTree();

  IoResult<FileStatus> status(const std::string& path) const override;
  IoResult<FileStatus> link_status(const std::string& path) const override;
  IoResult<std::string> link_target(const std::string& path) const override;
  IoResult<FileContent> read(const std::string& path) const override;
  IoResult<std::string> read_head(const std::string& path, size_t length) const override;
  IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) const override;
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  std::string working_directory() const override { return working_directory_; }
  bool is_mounted_noexec(const std::string& path) const override;
  bool has_capabilities(const std::string& path) const override;

 private:
  std::string working_directory_;
};

}  // namespace ldwhy
