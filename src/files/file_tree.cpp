#include "files/file_tree.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int kMostSymlinksInOnePath = 40;  // The kernel's limit.

void push_components(Strings& stack, std::string_view path) {
  const auto parts = tokens(path, "/");
  stack.insert(stack.end(), parts.rbegin(), parts.rend());
}

// A hard link in another folder is the same file, but has other neighbours.
bool is_same_entry(const FileTree& files, const std::string& one, const std::string& other) {
  const auto found = files.status(other);
  if (!found) return false;
  if (found->kind == FileKind::Directory) return files.is_same_file(one, other);
  return files.are_neighbours(one, other);
}

}  // namespace

IoResult<WholeFile> FileTree::read_if(const std::string& path, HeadTest accepts) const {
  const auto head = read_head(path, kHeadSize);
  if (!head || !accepts(*head)) return {.error = head ? ENOEXEC : head.error};
  const auto found = status(path);
  auto content = read(path);
  return {{found.value, std::move(content.value)}, found ? content.error : found.error};
}

std::string FileTree::absolute(std::string_view path) const {
  return is_absolute(path) ? std::string(path) : join_path(working_directory(), path);
}

IoResult<std::string> FileTree::real_path(const std::string& path) const {
  if (path.empty()) return {.error = ENOENT};
  const std::string whole = absolute(path);
  // The target of an absolute symlink starts there, and `..` stops there.
  const std::string_view top = is_within(whole, kOutside) ? kOutside : "/";
  std::string resolved(top);
  Strings pending;
  push_components(pending, std::string_view(whole).substr(resolved.size()));
  for (int symlinks = 0; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (part == ".." && resolved != top) resolved = std::string(directory_of(resolved));
    if (part == "." || part == "..") continue;
    std::string next = join_path(resolved, part);
    const auto found = direct_status(next);
    if (!found) return {.error = found.error};
    if (found->kind == FileKind::Symlink) {
      if (++symlinks > kMostSymlinksInOnePath) return {.error = ELOOP};
      auto target = direct_link_target(next);
      if (!target) return target;
      if (is_absolute(*target)) resolved = top;
      push_components(pending, *target);
      continue;
    }
    if (found->kind != FileKind::Directory && !pending.empty()) return {.error = ENOTDIR};
    resolved = std::move(next);
  }
  return {resolved};
}

IoResult<std::string> FileTree::real_parent_path(const std::string& path) const {
  const std::string_view name = base_name(path);
  if (name.empty() || name == "." || name == "..") return real_path(path);
  auto parent = real_path(std::string(directory_of(path)));
  if (parent) parent.value = join_path(*parent, name);
  return parent;
}

std::string FileTree::canonical(const std::string& path) const {
  const auto real = real_path(path);
  return real ? *real : absolute(path);
}

std::string FileTree::real_folder_of(std::string_view path) const {
  return canonical(std::string(directory_of(path)));
}

std::string FileTree::shown(const std::string& path) const {
  if (!contains(path, "/.") && !contains(path, "//")) return to_user_path(path);
  const std::string tidy = without_dots(path);
  // A bare name would read as one to search for.
  const bool safe = has_slash(tidy) && (!contains(path, "..") || is_same_entry(*this, tidy, path));
  return to_user_path(safe ? tidy : path);
}

bool FileTree::is_directory(const std::string& path) const {
  const auto found = status(path);
  return found && found->kind == FileKind::Directory;
}

FileContent FileTree::read_if_present(const std::string& path) const {
  auto file = read(path);
  if (!file && exists(path)) throw UsageError(describe_io_error(*this, path, file.error));
  return std::move(file.value);
}

bool FileTree::is_same_file(const std::string& one, const std::string& other) const {
  const auto first = status(one);
  const auto second = status(other);
  return first && second && first->id == second->id;
}

bool FileTree::are_neighbours(std::string_view one, std::string_view other) const {
  return is_same_file(std::string(directory_of(one)), std::string(directory_of(other)));
}

std::string describe_io_error(const FileTree& files, const std::string& path, int error) {
  const char* reason =
      error == ENODEV ? "Not a regular file, but a FIFO, socket or device" : std::strerror(error);
  return files.to_user_path(path) + ": " + reason;
}

}  // namespace ldwhy
