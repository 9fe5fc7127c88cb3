#include "files/walk.hpp"

#include <span>

#include "support/parallel.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Listing = IoResult<std::vector<DirectoryEntry>>;

// Few enough that a bounded walk reads little in vain.
constexpr size_t kFoldersAtOnce = 256;

std::vector<Listing> list_all(const FileTree& files, std::span<const std::string> folders) {
  std::vector<Listing> listings(folders.size());
  parallel_for(folders.size(), [&](size_t i) { listings[i] = files.list(folders[i]); });
  return listings;
}

}  // namespace

bool walk_tree(const FileTree& files, const std::string& top, const Walk& walk) {
  size_t seen = 0;
  std::vector<std::string> level{top};
  for (size_t depth = 0; !level.empty(); ++depth) {
    std::vector<std::string> below;
    std::vector<Listing> listings;
    for (size_t i = 0; i < level.size(); ++i) {
      if (seen >= walk.most_entries) return false;
      if (i % kFoldersAtOnce == 0)
        listings = list_all(files, std::span(level).subspan(i, std::min(kFoldersAtOnce, level.size() - i)));
      const Listing& entries = listings[i % kFoldersAtOnce];
      if (!entries && walk.on_unreadable) walk.on_unreadable(level[i], entries.error);
      seen += entries->size();
      for (const DirectoryEntry& entry : *entries) {
        if (entry.kind != FileKind::Directory) {
          walk.on_file(level[i], entry);
        } else if (depth < walk.most_depth) {
          std::string child = join_path(level[i], entry.name);
          if (!walk.skips || !walk.skips(child)) below.push_back(std::move(child));
        }
      }
    }
    level = std::move(below);
  }
  return true;
}

}  // namespace ldwhy
