#pragma once

#include "files/file_tree.hpp"

namespace ldwhy {

// A folder of another tree seen as `/`: absolute paths, symlinks and `..` all stay inside it.
//
// The user may name a file outside the root, to ask whether it would load in there. Such files appear under
// a folder whose name holds a NUL, which no run path or symlink can spell, so only their own $ORIGIN leads
// to their neighbours.
class RootTree final : public FileTree {
 public:
  // Throws UsageError if `root` is not a folder of `outer`.
  RootTree(const FileTree& outer, const std::string& root);

  IoResult<FileStatus> status(const std::string& path) const override {
    return ask(&FileTree::status, real_path(path));
  }
  IoResult<FileStatus> link_status(const std::string& path) const override {
    return ask(&FileTree::link_status, real_parent_path(path));
  }
  IoResult<std::string> link_target(const std::string& path) const override {
    return ask(&FileTree::link_target, real_parent_path(path));
  }
  IoResult<FileContent> read(const std::string& path) const override {
    return ask(&FileTree::read, real_path(path));
  }
  IoResult<std::string> read_head(const std::string& path, size_t length) const override {
    return ask(&FileTree::read_head, real_path(path), length);
  }
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override {
    return ask(&FileTree::list, real_path(path));
  }
  std::string working_directory() const override { return working_directory_; }
  std::string from_user_path(const std::string& path) const override;
  std::string to_user_path(const std::string& path) const override {
    return outer_.to_user_path(outer_path(path, typed_root_));
  }
  bool has_capabilities(const std::string& path) const override;

 private:
  IoResult<FileStatus> direct_status(const std::string& path) const override {
    return outer_.link_status(outer_path(path, real_root_));
  }
  IoResult<std::string> direct_link_target(const std::string& path) const override {
    return outer_.link_target(outer_path(path, real_root_));
  }
  std::string outer_path(std::string_view path, std::string_view root) const;
  template <class Result, class... More>
  Result ask(Result (FileTree::*method)(const std::string&, More...) const, const IoResult<std::string>& real,
             More... more) const {
    return real ? (outer_.*method)(outer_path(*real, real_root_), more...) : Result{.error = real.error};
  }

  const FileTree& outer_;
  std::string typed_root_;
  std::string real_root_;
  std::string working_directory_ = "/";
};

}  // namespace ldwhy
