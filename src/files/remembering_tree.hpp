#pragma once

#include <algorithm>

#include "files/file_tree.hpp"
#include "support/memo.hpp"
#include "support/paths.hpp"

namespace ldwhy {

// Another tree, which is asked once for the entries and the real path of each folder. It must not change.
class RememberingTree final : public FileTree {
 public:
  explicit RememberingTree(const FileTree& tree) : tree_(tree) {}

  // As list, without a copy.
  const IoResult<std::vector<DirectoryEntry>>& entries(const std::string& folder) const {
    return listings_.get(folder, [&] { return tree_.list(folder); });
  }
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override { return entries(path); }
  IoResult<std::string> real_path(const std::string& path) const override {
    std::string folder = path;
    while (has_slash(folder) && is_known_as_no_symlink(std::string(directory_of(folder)), base_name(folder)))
      folder.resize(directory_of(folder).size());
    const auto& real = real_paths_.get(folder, [&] { return tree_.real_path(folder); });
    if (!real || folder.size() == path.size()) return real;
    return {join_path(*real, std::string_view(path).substr(path.find_first_not_of('/', folder.size())))};
  }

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
  bool is_known_as_no_symlink(const std::string& folder, std::string_view name) const {
    const auto* listing = listings_.if_ready(folder);
    if (!listing) return false;
    const auto found = std::ranges::lower_bound(listing->value, name, std::less(), &DirectoryEntry::name);
    return found != listing->value.end() && found->name == name && found->kind != FileKind::Symlink;
  }

  const FileTree& tree_;
  Memo<IoResult<std::vector<DirectoryEntry>>> listings_;
  Memo<IoResult<std::string>> real_paths_;
};

}  // namespace ldwhy
