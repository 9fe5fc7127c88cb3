#pragma once

#include <deque>
#include <map>

#include "files/file_tree.hpp"

namespace ldwhy {

struct FileAttributes {
  uint32_t mode = 0755;
  uint32_t owner = 0;
  uint32_t group = 0;
  bool has_capabilities = false;
};

// Files in memory, alone or laid over another tree, which is never changed. Fill it before sharing it.
class MemoryTree : public FileTree {
 public:
  explicit MemoryTree(const FileTree* below = nullptr);

  // Each returns 0 or an errno. It follows symlinks up to the last component and creates missing folders on
  // the way. What is at `path` is replaced, except that a folder is merged with a folder.
  int add_file(const std::string& path, FileContent content, const FileAttributes& attributes = {}) {
    return attach(path, &create(FileKind::Regular, std::move(content), attributes));
  }
  int add_file(const std::string& path, std::string bytes, const FileAttributes& attributes = {});
  int add_symlink(const std::string& path, const std::string& target);
  int add_hard_link(const std::string& path, const std::string& existing);
  int add_directory(const std::string& path);
  void remove(const std::string& path) {
    if (link_status(path)) attach(path, nullptr);
  }

  // How many files and folders have been added.
  size_t size() const { return nodes_.size(); }
  // Whether `path` was added here, rather than showing through from below. A last symlink is not followed.
  bool is_own(const std::string& path) const;

  IoResult<FileStatus> status(const std::string& path) const override { return status_at(find(path, true)); }
  IoResult<FileStatus> link_status(const std::string& path) const override {
    return status_at(find(path, false));
  }
  IoResult<std::string> link_target(const std::string& path) const override {
    return link_target_at(find(path, false));
  }
  IoResult<FileContent> read(const std::string& path) const override;
  IoResult<std::string> read_head(const std::string& path, size_t length) const override;
  IoResult<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  std::string working_directory() const override { return below_ ? below_->working_directory() : "/"; }
  std::string from_user_path(const std::string& path) const override {
    return below_ ? below_->from_user_path(path) : path;
  }
  std::string to_user_path(const std::string& path) const override {
    return below_ ? below_->to_user_path(path) : path;
  }
  bool is_mounted_noexec(const std::string& path) const override;
  bool has_capabilities(const std::string& path) const override;

 private:
  struct Node {
    FileStatus status;
    FileContent content{};  // Of a symlink, its target.
    bool has_capabilities = false;
    bool is_also_below = false;                            // A folder whose other entries show through.
    std::map<std::string, Node*, std::less<>> children{};  // Null for what was removed.
  };
  // A node of this tree, or else the path to ask the tree below about.
  struct Place {
    Node* node = nullptr;
    std::string path{};
  };

  IoResult<FileStatus> direct_status(const std::string& path) const override {
    return status_at(find_directly(path));
  }
  IoResult<std::string> direct_link_target(const std::string& path) const override {
    return link_target_at(find_directly(path));
  }

  IoResult<Place> find_directly(const std::string& path) const;
  IoResult<Place> find(const std::string& path, bool follows_last) const;
  IoResult<FileStatus> status_at(const IoResult<Place>& place) const;
  IoResult<std::string> link_target_at(const IoResult<Place>& place) const;

  Node& create(FileKind kind, FileContent content = {}, const FileAttributes& attributes = {});
  Node& take_over_folder(const std::string& real);
  IoResult<Node*> reach_folder(const std::string& path);
  int attach(const std::string& path, Node* node);

  const FileTree* below_;
  uint64_t device_;
  std::deque<Node> nodes_;
  Node* top_;
};

}  // namespace ldwhy
