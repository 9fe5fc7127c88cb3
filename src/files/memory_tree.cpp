#include "files/memory_tree.hpp"

#include <atomic>
#include <climits>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Above the kernel's device numbers, so that no file here is mistaken for one on disk.
std::atomic<uint64_t> next_device = uint64_t{1} << 62;

FileContent owned(std::string bytes) {
  const auto storage = std::make_shared<const std::string>(std::move(bytes));
  return {*storage, storage};
}

}  // namespace

MemoryTree::MemoryTree(const FileTree* below)
    : below_(below), device_(next_device++), top_(&create(FileKind::Directory)) {
  top_->is_also_below = below != nullptr;
  if (below) top_->status = below->status("/").or_empty();
}

MemoryTree::Node& MemoryTree::create(FileKind kind, FileContent content, const FileAttributes& attributes) {
  const FileStatus status{.kind = kind,
                          .id = {device_, nodes_.size() + 1},
                          .size = content.bytes.size(),
                          .mode = attributes.mode,
                          .owner = attributes.owner,
                          .group = attributes.group};
  return nodes_.emplace_back(Node{status, std::move(content), attributes.has_capabilities});
}

// Takes each component literally, so it finds nothing through a symlink or a dot.
IoResult<MemoryTree::Place> MemoryTree::find_directly(const std::string& path) const {
  Node* node = top_;
  for (const std::string_view name : tokens(path, "/")) {
    const auto child = node->children.find(name);
    if (child == node->children.end() && node->is_also_below) return {{.path = path}};
    if (child == node->children.end() || !child->second) return {.error = ENOENT};
    node = child->second;
  }
  return {{node, path}};
}

IoResult<MemoryTree::Place> MemoryTree::find(const std::string& path, bool follows_last) const {
  if (is_absolute(path)) {
    auto place = find_directly(path);
    if (place && place->node && (!follows_last || place->node->status.kind != FileKind::Symlink))
      return place;
  }
  const auto real = follows_last ? real_path(path) : real_parent_path(path);
  return real ? find_directly(*real) : IoResult<Place>{.error = real.error};
}

MemoryTree::Node& MemoryTree::take_over_folder(const std::string& real) {
  Node* node = top_;
  std::string walked = "/";
  for (const std::string_view name : tokens(real, "/")) {
    walked = join_path(walked, name);
    Node*& child = node->children[std::string(name)];
    if (!child) child = &nodes_.emplace_back(Node{.status = *below_->status(walked), .is_also_below = true});
    node = child;
  }
  return *node;
}

IoResult<MemoryTree::Node*> MemoryTree::reach_folder(const std::string& path) {
  const auto is_folder = [](const Node* node) { return node && node->status.kind == FileKind::Directory; };
  if (Node* node = find_directly(path).or_empty().node; is_folder(node)) return {node};
  Node* folder = top_;
  std::string real = "/";
  for (const std::string_view name : tokens(path, "/")) {
    real = join_path(real, name);
    if (real.size() >= PATH_MAX) return {.error = ENAMETOOLONG};
    const auto child = folder->children.find(name);
    const bool is_listed = child != folder->children.end();
    const bool is_absent = is_listed ? !child->second : !folder->is_also_below || !below_->link_status(real);
    if (is_listed && is_folder(child->second)) {
      folder = child->second;
    } else if (is_absent && name != "." && name != "..") {
      folder = folder->children[std::string(name)] = &create(FileKind::Directory);
    } else {
      const auto resolved = real_path(real);
      if (!resolved || !is_directory(*resolved)) return {.error = resolved ? ENOTDIR : resolved.error};
      real = *resolved;
      folder = &take_over_folder(real);
    }
  }
  return {folder};
}

int MemoryTree::attach(const std::string& path, Node* node) {
  const std::string whole(without_trailing_slashes(absolute(path)));
  const std::string_view name = base_name(whole);
  if (name.empty() || name == "." || name == "..") return EISDIR;
  const auto folder = reach_folder(std::string(directory_of(whole)));
  if (folder) folder.value->children[std::string(name)] = node;
  return folder.error;
}

int MemoryTree::add_file(const std::string& path, std::string bytes, const FileAttributes& attributes) {
  return add_file(path, owned(std::move(bytes)), attributes);
}

int MemoryTree::add_symlink(const std::string& path, const std::string& target) {
  if (target.empty() || has(target, '\0')) return ENOENT;
  return attach(path, &create(FileKind::Symlink, owned(target)));
}

int MemoryTree::add_hard_link(const std::string& path, const std::string& existing) {
  Node* node = find(existing, false).or_empty().node;
  if (!node) return ENOENT;
  return node->status.kind == FileKind::Directory ? EPERM : attach(path, node);
}

int MemoryTree::add_directory(const std::string& path) {
  const auto present = link_status(path);
  return present && present->kind == FileKind::Directory ? 0 : attach(path, &create(FileKind::Directory));
}

bool MemoryTree::is_own(const std::string& path) const {
  const Node* node = find(path, false).or_empty().node;
  return node && !node->is_also_below;
}

IoResult<FileStatus> MemoryTree::status_at(const IoResult<Place>& place) const {
  if (!place) return {.error = place.error};
  return place->node ? IoResult<FileStatus>{place->node->status} : below_->link_status(place->path);
}

IoResult<std::string> MemoryTree::link_target_at(const IoResult<Place>& place) const {
  if (!place) return {.error = place.error};
  if (!place->node) return below_->link_target(place->path);
  if (place->node->status.kind != FileKind::Symlink) return {.error = EINVAL};
  return {std::string(place->node->content.bytes)};
}

IoResult<FileContent> MemoryTree::read(const std::string& path) const {
  const auto place = find(path, true);
  if (!place) return {.error = place.error};
  if (!place->node) return below_->read(place->path);
  if (place->node->status.kind == FileKind::Directory) return {.error = EISDIR};
  return {place->node->content};
}

IoResult<std::string> MemoryTree::read_head(const std::string& path, size_t length) const {
  const auto place = find(path, true);
  if (!place) return {.error = place.error};
  if (!place->node) return below_->read_head(place->path, length);
  if (place->node->status.kind == FileKind::Directory) return {.error = EISDIR};
  return {std::string(place->node->content.bytes.substr(0, length))};
}

IoResult<std::vector<DirectoryEntry>> MemoryTree::list(const std::string& path) const {
  const auto place = find(path, true);
  if (!place) return {.error = place.error};
  const Node* folder = place->node;
  if (!folder) return below_->list(place->path);
  if (folder->status.kind != FileKind::Directory) return {.error = ENOTDIR};
  std::vector<DirectoryEntry> entries;
  if (folder->is_also_below) entries = below_->list(place->path).or_empty();
  std::erase_if(entries, [&](const DirectoryEntry& entry) { return folder->children.contains(entry.name); });
  for (const auto& [name, child] : folder->children) {
    if (child && !has(name, '\0')) entries.push_back({name, child->status.kind});
  }
  if (folder->is_also_below) std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return {std::move(entries)};
}

bool MemoryTree::is_mounted_noexec(const std::string& path) const {
  if (!below_) return false;
  const auto place = find(path, true);
  return place && (!place->node || place->node->is_also_below) && below_->is_mounted_noexec(place->path);
}

bool MemoryTree::has_capabilities(const std::string& path) const {
  const auto place = find(path, true);
  return place && (place->node ? place->node->has_capabilities : below_->has_capabilities(place->path));
}

}  // namespace ldwhy
