#pragma once

#include "files/memory_tree.hpp"

namespace ldwhy {

// A system with a package, or several of its own kind, installed in it. The user knows a member as
// `a.whl/pkg/ext.so`, wherever it went.
class PackageTree final : public MemoryTree {
 public:
  explicit PackageTree(const FileTree& system) : MemoryTree(&system) {}
  explicit PackageTree(std::unique_ptr<FileTree> system) : MemoryTree(system.get()) {
    trees_below_.push_back(std::move(system));
  }
  // A root file system, empty so far, that is known by the name of its archive. Files on `disk` can still be
  // named, as with any --root.
  static std::unique_ptr<PackageTree> as_root(const FileTree& disk, const std::string& archive);

  // The package's files in `folder` are known as lying in `typed`.
  void label(const std::string& folder, const std::string& typed);
  // For one of several packages that all go to `/`: those files that it claims are known as lying in `typed`.
  void share_top(const std::string& typed);
  void claim(const std::string& path, const std::string& typed);
  void set_working_directory(const std::string& folder) { working_directory_ = folder; }

  std::string working_directory() const override;
  std::string from_user_path(const std::string& path) const override;
  std::string to_user_path(const std::string& path) const override;

 private:
  struct Label {
    std::string folder;
    std::string typed;
  };
  std::string moved(std::string_view path, std::string Label::* from, std::string Label::* to) const;
  std::string nearest_present(const std::string& path) const;
  std::string claimed_name(const std::string& path, const std::string& present) const;

  std::vector<Label> labels_;
  std::map<std::string, std::string> claims_;  // By the path, with its folder resolved.
  std::string working_directory_;
  std::vector<std::unique_ptr<FileTree>> trees_below_;
};

}  // namespace ldwhy
