#include "files/glob.hpp"

#include <utility>

#include "support/paths.hpp"

namespace ldwhy {

Strings matching_paths(const FileTree& files, const std::string& folder, std::string_view pattern) {
  Strings paths{is_absolute(pattern) ? "/" : folder};
  for (const std::string_view step : tokens(pattern, "/")) {
    for (const std::string& parent : std::exchange(paths, {})) {
      if (step.find_first_of("*?[") == std::string_view::npos) {
        if (std::string path = join_path(parent, step); files.exists(path)) paths.push_back(std::move(path));
        continue;
      }
      for (const DirectoryEntry& entry : files.list(parent).or_empty()) {
        if (!entry.name.starts_with('.') && matches_glob(step, entry.name))
          paths.push_back(join_path(parent, entry.name));
      }
    }
  }
  return paths;
}

}  // namespace ldwhy
