#include "inventory/folder_index.hpp"

#include <array>

#include "files/walk.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/library_names.hpp"
#include "os/parallel.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool holds_no_libraries(const std::string& directory) {
  constexpr std::array kNames{"__pycache__", "include", ".git", "man", "locale", "conda-meta"};
  return has(kNames, base_name(directory)) || is_kernel_view(directory) || directory == "/dev" ||
         directory == "/run" || directory.ends_with(".dist-info");
}

}  // namespace

FolderIndex::FolderIndex(const FileTree& files, const Strings& folders, size_t depth) {
  const auto add = [&](const std::string& directory, const DirectoryEntry& entry) {
    const std::string& name = entry.name;
    Strings* list = name.ends_with(".a")           ? &archives
                    : name.ends_with(".o")         ? &objects
                    : name.ends_with(".pc")        ? &pc_files
                    : name.ends_with(".cmake")     ? &cmake_files
                    : is_shared_library_name(name) ? &libraries
                                                   : nullptr;
    if (list) list->push_back(join_path(directory, name));
  };
  for (const std::string& folder : folders) {
    // Verdicts rest on what Python's packages hold, so those are read to the end.
    const size_t most = contains(folder, "-packages") ? std::numeric_limits<size_t>::max() : kMostEntries;
    walk_tree(files, folder,
              {.on_file = add, .skips = holds_no_libraries, .most_entries = most, .most_depth = depth});
  }
  // Those of one folder are in order already.
  if (!std::ranges::is_sorted(libraries, {}, base_name)) std::ranges::stable_sort(libraries, {}, base_name);
}

std::span<const std::string> FolderIndex::libraries_starting_with(std::string_view prefix) const {
  return std::ranges::equal_range(libraries, prefix, {}, [&](const std::string& path) {
    return base_name(path).substr(0, prefix.size());
  });
}

const Definers& FolderIndex::opened_libraries(const TargetSystem& system) const {
  return *opened_.get([&] {
    std::vector<const Binary*> opened(libraries.size());
    parallel_for(libraries.size(), [&](size_t i) {
      const Binary* binary = system.open(libraries[i]).or_empty();
      if (binary && binary->is_dynamic()) opened[i] = binary;
    });
    return std::make_unique<Definers>(std::move(opened));
  });
}

}  // namespace ldwhy
