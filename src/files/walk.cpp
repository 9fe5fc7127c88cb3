#include "files/walk.hpp"

#include "os/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

bool walk_tree(const FileTree& files, const std::string& top, const Walk& walk) {
  constexpr size_t kFoldersAtOnce = 256;  // Few enough that a bounded walk reads little in vain.
  size_t seen = 0;
  Strings level{top};
  for (size_t depth = 0; !level.empty(); ++depth) {
    Strings below;
    std::vector<IoResult<std::vector<DirectoryEntry>>> listings;
    for (size_t i = 0; i < level.size(); ++i) {
      if (seen >= walk.most_entries) return false;
      if (i % kFoldersAtOnce == 0) {
        listings.resize(std::min(kFoldersAtOnce, level.size() - i));
        parallel_for(listings.size(), [&](size_t ahead) { listings[ahead] = files.list(level[i + ahead]); });
      }
      const auto& entries = listings[i % kFoldersAtOnce];
      if (!entries && walk.on_unreadable) walk.on_unreadable(level[i], entries.error);
      seen += entries.or_empty().size();
      for (const DirectoryEntry& entry : entries.or_empty()) {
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
