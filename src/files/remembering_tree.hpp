#pragma once

#include "files/file_tree.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// Another tree, which is asked once for the entries and the real path of each folder. It must not change.
class RememberingTree final : public FileTree {
 public:
  explicit RememberingTree(const FileTree& tree) : tree_(tree) {}

  // As list, without a copy.
  const IoResult<std::vector<DirectoryEntry>>& entries(const std::string& folder) const;
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override { return entries(path); }
  IoResult<std::string> real_path(const std::string& path) const override;

  IoResult<FileStatus> status(const std::string& path) const override { return tree_.status(path); }
  IoResult<FileStatus> link_status(const std::string& path) const override { return tree_.link_status(path); }
  IoResult<std::string> link_target(const std::string& path) const override {
    return tree_.link_target(path);
  }
  IoResult<FileContent> read(const std::string& path) const override { return tree_.read(path); }
  IoResult<std::string> read_head(const std::string& path, size_t length) const override {
    return tree_.read_head(path, length);
  }
  IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) const override {
    return tree_.read_if(path, accepts);
  }
  std::string working_directory() const override { return tree_.working_directory(); }
  std::string from_user_path(const std::string& path) const override { return tree_.from_user_path(path); }
  std::string to_user_path(const std::string& path) const override { return tree_.to_user_path(path); }
  bool is_mounted_noexec(const std::string& path) const override { return tree_.is_mounted_noexec(path); }
  bool has_capabilities(const std::string& path) const override { return tree_.has_capabilities(path); }

 private:
  bool is_known_as_no_symlink(const std::string& folder, std::string_view name) const;
  const IoResult<std::string>& resolved(const std::string& path) const;

  const FileTree& tree_;
  Memo<IoResult<std::vector<DirectoryEntry>>> listings_;
  Memo<IoResult<std::string>> real_paths_;
};

}  // namespace ldwhy
