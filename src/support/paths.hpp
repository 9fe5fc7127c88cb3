#pragma once

#include <string>
#include <string_view>

// Operations on the text of a path. Only without_dots touches `..`: the kernel resolves it after symlinks.
namespace ldwhy {

inline bool is_absolute(std::string_view path) { return path.starts_with('/'); }
inline bool has_slash(std::string_view name) { return name.find('/') != std::string_view::npos; }

std::string_view base_name(std::string_view path);
std::string_view directory_of(std::string_view path);
std::string_view without_trailing_slashes(std::string_view path);
std::string join_path(std::string_view directory, std::string_view name);
// What `path` means to a program that runs in `directory`.
inline std::string seen_from(std::string_view directory, std::string_view path) {
  return join_path(is_absolute(path) ? "" : directory, path);
}
bool is_within(std::string_view path, std::string_view directory);

// Drops `.` and doubled slashes, and folds `..` textually.
std::string without_dots(std::string_view path);
// How to get from `directory` to `path`; both are absolute and free of dots. Empty if they are the same.
std::string relative_path(std::string_view directory, std::string_view path);
// The entry of `directory` that is `path` or holds it: /site/torch for /site/torch/lib. `path` lies below it.
std::string top_entry(std::string_view directory, std::string_view path);

// The search of PATH: the first path of `name` that is accepted, or nothing. An empty folder means `.`.
template <class Folders, class Accepts>
std::string find_in_folders(const Folders& folders, std::string_view name, const Accepts& accepts) {
  for (const std::string_view folder : folders) {
    if (std::string path = join_path(folder.empty() ? "." : folder, name); accepts(path)) return path;
  }
  return "";
}

}  // namespace ldwhy
