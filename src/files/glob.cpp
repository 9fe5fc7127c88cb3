#include "files/glob.hpp"

#include <set>
#include <utility>

#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Through `..` or a symlink, each star of a pattern could multiply the ways to the same folders.
Strings without_repeats(const FileTree& files, Strings folders) {
  constexpr size_t kFew = 64;
  if (folders.size() <= kFew) return folders;
  std::set<std::string> real;
  for (const std::string& folder : folders) real.insert(files.canonical(folder));
  return real.size() == folders.size() ? folders : Strings(real.begin(), real.end());
}

}  // namespace

Strings matching_paths(const FileTree& files, const std::string& folder, std::string_view pattern) {
  Strings paths{is_absolute(pattern) ? "/" : folder};
  for (const std::string_view step : tokens(pattern, "/")) {
    for (const std::string& parent : without_repeats(files, std::exchange(paths, {}))) {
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
