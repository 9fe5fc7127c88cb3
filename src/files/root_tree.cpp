#include "files/root_tree.hpp"

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kOutside("/\0", 2);

}  // namespace

RootTree::RootTree(const FileTree& outer, const std::string& root)
    : outer_(outer), typed_root_(without_trailing_slashes(root)), real_root_(outer.canonical(root)) {
  if (!outer.is_directory(root)) throw UsageError(format("--root {}: no such folder", root));
  if (const std::string here = outer.working_directory(); is_within(here, real_root_)) {
    working_directory_ = join_path("/", relative_path(real_root_, here));
  }
}

std::string RootTree::outer_path(std::string_view path, std::string_view root) const {
  if (path == kOutside) return "/";
  if (is_within(path, kOutside)) return std::string(path.substr(kOutside.size()));
  return join_path(root, std::string_view(absolute(path)).substr(1));
}

template <class Operation>
auto RootTree::forward(const IoResult<std::string>& resolved, const Operation& operation) const {
  using Result = decltype(operation(*resolved));
  return resolved ? operation(outer_path(*resolved, real_root_)) : Result{.error = resolved.error};
}

IoResult<FileStatus> RootTree::status(const std::string& path) const {
  return forward(real_path(path), [&](const std::string& outer) { return outer_.status(outer); });
}

IoResult<FileStatus> RootTree::link_status(const std::string& path) const {
  return forward(real_parent_path(path), [&](const std::string& outer) { return outer_.link_status(outer); });
}

IoResult<std::string> RootTree::link_target(const std::string& path) const {
  return forward(real_parent_path(path), [&](const std::string& outer) { return outer_.link_target(outer); });
}

IoResult<FileContent> RootTree::read(const std::string& path) const {
  return forward(real_path(path), [&](const std::string& outer) { return outer_.read(outer); });
}

IoResult<std::string> RootTree::read_head(const std::string& path, size_t length) const {
  return forward(real_path(path), [&](const std::string& outer) { return outer_.read_head(outer, length); });
}

IoResult<std::vector<DirectoryEntry>> RootTree::list(const std::string& path) const {
  return forward(real_path(path), [&](const std::string& outer) { return outer_.list(outer); });
}

bool RootTree::has_capabilities(const std::string& path) const {
  const auto real = real_path(path);
  return real && outer_.has_capabilities(outer_path(*real, real_root_));
}

std::string RootTree::from_user_path(const std::string& path) const {
  const std::string whole = outer_.absolute(path);
  std::string walked = "/";
  std::string_view rest = whole;
  // Follow the path outside until it enters the root; what remains of it resolves inside.
  while (!is_within(walked, real_root_) || rest.starts_with("/../")) {
    if (rest.empty()) {
      const auto parent = outer_.canonical(std::string(directory_of(whole)));
      return std::string(kOutside) + join_path(parent, base_name(whole));
    }
    const std::string_view part = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(part.size() + 1);
    walked = outer_.canonical(join_path(walked, part));
  }
  return join_path(join_path("/", relative_path(real_root_, walked)), rest.substr(rest.empty() ? 0 : 1));
}

std::string RootTree::to_user_path(const std::string& path) const { return outer_path(path, typed_root_); }

IoResult<FileStatus> RootTree::direct_status(const std::string& path) const {
  return outer_.link_status(outer_path(path, real_root_));
}

IoResult<std::string> RootTree::direct_link_target(const std::string& path) const {
  return outer_.link_target(outer_path(path, real_root_));
}

std::string_view RootTree::top_of(std::string_view directory) const {
  return is_within(directory, kOutside) ? kOutside : "/";
}

}  // namespace ldwhy
