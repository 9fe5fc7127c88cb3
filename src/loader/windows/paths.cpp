#include "loader/windows/paths.hpp"

#include "os/own_windows.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool starts_with_drive(std::string_view path) {
  return path.size() >= 2 && path[1] == ':' && (is_upper(path[0]) || is_lower(path[0])) &&
         (path.size() == 2 || path[2] == '\\' || path[2] == '/');
}

bool equals_ignoring_case(std::string_view one, std::string_view other) {
  const auto folded = [](char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; };
  return std::ranges::equal(one, other, {}, folded, folded);
}

}  // namespace

std::string find_ignoring_case(const RememberingTree& files, std::string_view path) {
  const auto is_there = [&](std::string_view candidate) { return files.exists(std::string(candidate)); };
  path = without_trailing_slashes(path);
  // Windows finds it in any case, and only the listing shows the file's own.
  if (!kRunsOnWindows && is_there(path)) return std::string(path);
  std::string_view known = directory_of(path);
  while (!is_there(known) && known != directory_of(known)) known = directory_of(known);
  const bool is_implied = known == "." && !path.starts_with("./");
  std::string found(is_implied ? "" : known);
  for (const std::string_view part : tokens(path.substr(found.size()), "/")) {
    const auto& entries = files.entries(found.empty() ? "." : found).or_empty();
    auto entry = std::ranges::lower_bound(entries, part, std::less(), &DirectoryEntry::name);
    if (entry == entries.end() || entry->name != part)
      entry = std::ranges::find_if(
          entries, [&](const DirectoryEntry& each) { return equals_ignoring_case(each.name, part); });
    found = join_path(found, entry == entries.end() ? part : entry->name);
  }
  return is_there(found) ? found : "";
}

std::string from_windows_path(const TargetSystem& system, std::string_view path) {
  std::string inner = replace_all(path, "\\", "/");
  if (starts_with_drive(inner) && (system.settings.is_elsewhere || !kRunsOnWindows)) {
    inner = join_path("/", std::string_view(inner).substr(std::min<size_t>(3, inner.size())));
  } else if (!system.settings.is_elsewhere) {
    inner = system.files.from_user_path(inner);
  }
  const std::string found = find_ignoring_case(system.files, inner);
  return found.empty() ? inner : found;
}

Strings windows_path_folders(const TargetSystem& system) {
  const Variables& variables = system.settings.variables;
  const std::string_view value = variables.get(variables.is_set("PATH") ? "PATH" : "Path");
  const bool is_for_windows = kRunsOnWindows || has(value, ';') || starts_with_drive(value);
  Strings folders;
  for (const std::string_view entry : tokens(value, is_for_windows ? ";" : ":"))
    add_once(folders, from_windows_path(system, replace_all(entry, "\"", "")));
  return folders;
}

std::string dll_key(std::string_view name) {
  std::string key = lowercase(name);
  if (!has(base_name(key), '.')) return key + ".dll";
  if (key.ends_with('.')) key.pop_back();
  return key;
}

bool is_named_for_windows(std::string_view path) {
  const std::string ending = lowercase(path.substr(path.size() - std::min<size_t>(4, path.size())));
  return ending == ".dll" || ending == ".pyd" || ending == ".exe";
}

}  // namespace ldwhy
