#include "files/root_tree.hpp"

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

RootTree::RootTree(const FileTree& outer, const std::string& root)
    : outer_(outer),
      typed_root_(without_trailing_slashes(outer.from_user_path(root))),
      real_root_(outer.canonical(typed_root_)) {
  if (!outer.is_directory(outer.from_user_path(root)))
    throw UsageError(format("--root {}: no such folder", root));
  if (const std::string here = outer.working_directory(); is_within(here, real_root_)) {
    working_directory_ = join_path("/", relative_path(real_root_, here));
  }
}

std::string RootTree::outer_path(std::string_view path, std::string_view root) const {
  if (path == kOutside) return "/";
  if (is_within(path, kOutside)) return std::string(path.substr(kOutside.size()));
  return join_path(root, std::string_view(absolute(path)).substr(1));
}

bool RootTree::has_capabilities(const std::string& path) const {
  const auto real = real_path(path);
  return real && outer_.has_capabilities(outer_path(*real, real_root_));
}

std::string RootTree::from_user_path(const std::string& path) const {
  const std::string whole = outer_.absolute(outer_.from_user_path(path));
  std::string walked = "/";
  std::string_view rest = whole;
  // Follow the path outside until it enters the root; what remains of it resolves inside.
  while (!is_within(walked, real_root_) || rest.starts_with("/../")) {
    if (rest.empty()) {
      const auto parent = outer_.real_folder_of(whole);
      return std::string(kOutside) + join_path(parent, base_name(whole));
    }
    const std::string_view part = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(part.size() + 1);
    walked = outer_.canonical(join_path(walked, part));
  }
  return join_path(join_path("/", relative_path(real_root_, walked)), rest.substr(rest.empty() ? 0 : 1));
}

}  // namespace ldwhy
