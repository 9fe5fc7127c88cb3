#include "files/remembering_tree.hpp"

#include <algorithm>

#include "support/paths.hpp"

namespace ldwhy {

const IoResult<std::vector<DirectoryEntry>>& RememberingTree::entries(const std::string& folder) const {
  return listings_.get(folder, [&] { return tree_.list(folder); });
}

bool RememberingTree::is_known_as_no_symlink(const std::string& folder, std::string_view name) const {
  const auto* listing = listings_.if_ready(folder);
  if (!listing) return false;
  const auto found = std::ranges::lower_bound(listing->value, name, std::less(), &DirectoryEntry::name);
  return found != listing->value.end() && found->name == name && found->kind != FileKind::Symlink;
}

const IoResult<std::string>& RememberingTree::resolved(const std::string& path) const {
  return real_paths_.get(path, [&] { return tree_.real_path(path); });
}

IoResult<std::string> RememberingTree::real_path(const std::string& path) const {
  std::string folder = path;
  while (has_slash(folder) && is_known_as_no_symlink(std::string(directory_of(folder)), base_name(folder)))
    folder.resize(directory_of(folder).size());
  const auto& real = resolved(folder);
  if (!real || folder.size() == path.size()) return real;
  return {join_path(*real, std::string_view(path).substr(path.find_first_not_of('/', folder.size())))};
}

}  // namespace ldwhy
