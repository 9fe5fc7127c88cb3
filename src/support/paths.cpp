#include "support/paths.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

// In ldwhy.exe a report holds paths as the user spells them, and these are taken apart too.
#ifdef _WIN32
constexpr std::string_view kSlashes = "/\\";
#else
constexpr char kSlashes = '/';
#endif

bool is_slash(std::string_view character) { return character.find_first_of(kSlashes) == 0; }

}  // namespace

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of(kSlashes) + 1); }

std::string_view directory_of(std::string_view path) {
  const size_t slash = path.find_last_of(kSlashes);
  if (slash == std::string_view::npos) return ".";
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && is_slash(path.substr(path.size() - 1))) path.remove_suffix(1);
  return path;
}

std::string join_path(std::string_view directory, std::string_view name) {
#ifdef _WIN32
  if (has(directory, '\\') && !name.empty())
    return std::string(directory) + (is_slash(directory.substr(directory.size() - 1)) ? "" : "\\") +
           replace_all(name, "/", "\\");
#endif
  std::string path;
  path.reserve(directory.size() + name.size() + 1);
  path.append(directory);
  if (!path.empty() && !path.ends_with('/') && !name.empty()) path += '/';
  path.append(name);
  return path;
}

bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) && (path.size() == directory.size() || directory.ends_with('/') ||
                                         is_slash(path.substr(directory.size(), 1)));
}

std::string without_dots(std::string_view path) {
  Strings kept;
  for (const std::string_view part : tokens(path, "/")) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (part != "." && (part != ".." || !is_absolute(path))) {
      kept.emplace_back(part);
    }
  }
  if (is_absolute(path)) return '/' + join(kept, "/");
  return kept.empty() ? "." : join(kept, "/");
}

std::string relative_path(std::string_view directory, std::string_view path) {
  const auto from = tokens(directory, "/");
  const auto to = tokens(path, "/");
  const auto [up, down] = std::ranges::mismatch(from, to);
  Strings steps(static_cast<size_t>(from.end() - up), "..");
  for (auto step = down; step != to.end(); ++step) steps.emplace_back(*step);
  return join(steps, "/");
}

std::string top_entry(std::string_view directory, std::string_view path) {
  return join_path(directory, tokens(relative_path(directory, path), "/")[0]);
}

}  // namespace ldwhy
