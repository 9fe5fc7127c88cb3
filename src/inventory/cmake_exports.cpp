#include "inventory/cmake_exports.hpp"

#include <set>

#include "support/paths.hpp"

namespace ldwhy {

std::optional<Declaration> find_in_cmake_exports(const FileTree& files, const Strings& paths,
                                                 const std::string& archive, std::string_view library) {
  constexpr const char* kField = "INTERFACE_LINK_LIBRARIES";
  // The archive's path is in one file of a folder, and the target's properties in another.
  std::set<std::string_view> folders;
  for (const std::string& path : paths) {
    if (contains(files.read(path).or_empty().bytes, std::string(base_name(archive)) + '"'))
      folders.insert(directory_of(path));
  }
  for (const std::string& path : paths) {
    if (!folders.contains(directory_of(path))) continue;
    const auto content = files.read(path).or_empty();
    int number = 0;
    for (const std::string_view line : split(content.bytes, "\n")) {
      ++number;
      for (const std::string_view item : tokens(contains(line, kField) ? line : "", " \t\r\";:<>")) {
        if (lowercase(library_of(item).empty() ? item : library_of(item)) == lowercase(library))
          return Declaration{path, number, kField, std::string(item)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace ldwhy
