#include "files/walk.hpp"

#include <deque>

#include "support/paths.hpp"

namespace ldwhy {

bool walk_tree(const FileTree& files, const std::string& top, const Walk& walk) {
  std::deque<std::pair<std::string, size_t>> pending{{top, 0}};
  for (size_t seen = 0; !pending.empty(); pending.pop_front()) {
    if (seen >= walk.most_entries) return false;
    const auto& [directory, depth] = pending.front();
    const auto entries = files.list(directory);
    if (!entries && walk.on_unreadable) walk.on_unreadable(directory, entries.error);
    seen += entries->size();
    for (const DirectoryEntry& entry : *entries) {
      if (entry.kind != FileKind::Directory) {
        walk.on_file(directory, entry);
      } else if (depth < walk.most_depth) {
        std::string child = join_path(directory, entry.name);
        if (!walk.skips || !walk.skips(child)) pending.emplace_back(std::move(child), depth + 1);
      }
    }
  }
  return true;
}

}  // namespace ldwhy
