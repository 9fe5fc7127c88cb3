#include "commands/packages/package_tree.hpp"

#include "files/root_tree.hpp"
#include "os/native_paths.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::unique_ptr<PackageTree> PackageTree::as_root(const FileTree& disk, const std::string& archive) {
  auto with_folder = std::make_unique<MemoryTree>(&disk);
  const std::string top = disk.canonical(disk.from_user_path(archive));
  with_folder->remove(top);  // An image's own folder must not show through.
  with_folder->add_directory(top);
  auto root = std::make_unique<RootTree>(*with_folder, archive);
  auto tree = std::make_unique<PackageTree>(*root);
  tree->trees_below_.push_back(std::move(with_folder));
  tree->trees_below_.push_back(std::move(root));
  return tree;
}

void PackageTree::label(const std::string& folder, const std::string& typed) {
  if (!has(labels_, folder, &Label::folder)) labels_.push_back({folder, from_native_path(typed)});
}

void PackageTree::share_top(const std::string& typed) { labels_.push_back({"/", from_native_path(typed)}); }

void PackageTree::claim(const std::string& path, const std::string& typed) {
  if (const auto real = real_parent_path(path)) claims_[*real] = from_native_path(typed);
}

std::string PackageTree::working_directory() const {
  return working_directory_.empty() ? MemoryTree::working_directory() : working_directory_;
}

// By the label that holds it most closely, or nothing.
std::string PackageTree::moved(std::string_view path, std::string Label::* from,
                               std::string Label::* to) const {
  const Label* best = nullptr;
  for (const Label& label : labels_) {
    if (is_within(path, label.*from) && (!best || (label.*from).size() > (best->*from).size())) best = &label;
  }
  if (!best) return "";
  return join_path(best->*to,
                   path.substr(std::min(path.find_first_not_of('/', (best->*from).size()), path.size())));
}

std::string PackageTree::from_user_path(const std::string& path) const {
  std::string inside = moved(from_native_path(path), &Label::typed, &Label::folder);
  if (!inside.empty()) return inside;
  // What the user types starts at the user's working directory, and not at the package's.
  const std::string below = MemoryTree::from_user_path(path);
  return working_directory_.empty() ? below : seen_from(MemoryTree::working_directory(), below);
}

// What is absent belongs to whoever has the nearest folder.
std::string PackageTree::nearest_present(const std::string& path) const {
  std::string present = path;
  while (present.size() > 1 && !link_status(present)) present = std::string(directory_of(present));
  return present;
}

// A link that a script has made goes with the file that it leads to.
std::string PackageTree::claimed_name(const std::string& path, const std::string& present) const {
  auto found = claims_.find(real_parent_path(present).or_empty());
  if (found == claims_.end()) found = claims_.find(canonical(present));
  return found == claims_.end() ? "" : found->second + path;
}

std::string PackageTree::to_user_path(const std::string& path) const {
  const std::string typed = moved(path, &Label::folder, &Label::typed);
  const std::string present = typed.empty() ? "" : nearest_present(path);
  if (typed.empty() || !is_own(present)) return MemoryTree::to_user_path(path);
  const std::string name = claims_.empty() ? typed : claimed_name(path, present);
  return name.empty() ? MemoryTree::to_user_path(path) : to_native_path(name);
}

}  // namespace ldwhy
