#include "commands/packages/package_tree.hpp"

#include "files/root_tree.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string moved(std::string_view path, std::string_view from, std::string_view to) {
  path.remove_prefix(std::min(path.find_first_not_of('/', from.size()), path.size()));
  return join_path(to, path);
}

}  // namespace

std::unique_ptr<PackageTree> PackageTree::as_root(const FileTree& disk, const std::string& archive) {
  auto with_folder = std::make_unique<MemoryTree>(&disk);
  with_folder->add_directory(disk.canonical(archive));
  auto root = std::make_unique<RootTree>(*with_folder, archive);
  auto tree = std::make_unique<PackageTree>(*root);
  tree->trees_below_.push_back(std::move(with_folder));
  tree->trees_below_.push_back(std::move(root));
  return tree;
}

void PackageTree::label(const std::string& folder, const std::string& typed) {
  for (const Label& known : labels_) {
    if (known.folder == folder) return;
  }
  labels_.push_back({folder, typed});
}

std::string PackageTree::working_directory() const {
  return working_directory_.empty() ? MemoryTree::working_directory() : working_directory_;
}

std::string PackageTree::from_user_path(const std::string& path) const {
  const Label* best = nullptr;
  for (const Label& label : labels_) {
    if (is_within(path, label.typed) && (!best || label.typed.size() > best->typed.size())) best = &label;
  }
  return best ? moved(path, best->typed, best->folder) : MemoryTree::from_user_path(path);
}

// What is absent belongs to whoever has the nearest folder.
bool PackageTree::belongs_to_package(const std::string& path) const {
  std::string present = path;
  while (present.size() > 1 && !link_status(present)) present = std::string(directory_of(present));
  return is_own(present);
}

std::string PackageTree::to_user_path(const std::string& path) const {
  const Label* best = nullptr;
  for (const Label& label : labels_) {
    if (is_within(path, label.folder) && (!best || label.folder.size() > best->folder.size())) best = &label;
  }
  if (!best || !belongs_to_package(path)) return MemoryTree::to_user_path(path);
  return moved(path, best->folder, best->typed);
}

}  // namespace ldwhy
