#pragma once

#include <map>

#include "inventory/export_index.hpp"
#include "inventory/folder_index.hpp"
#include "inventory/owners.hpp"

namespace ldwhy {

namespace linking {
class InputFiles;
}

// What else is on the target machine. Each part is built at its first use, so a healthy file never pays.
class Inventory {
 public:
  Inventory(const TargetSystem& target_system, Strings extra_trees);
  ~Inventory();

  const TargetSystem& system;
  Strings search_trees;
  Strings scanned_trees;  // The real paths of the folders that were named to be judged.
  Owners owners;

  // A program, library, archive or object file. Null if it cannot be read.
  const Binary* open(const std::string& path) const;
  const linking::InputFiles& link_inputs() const { return *link_inputs_; }

  // Null if there is no such folder. Paths that lead to one folder share an index.
  const FolderIndex* index(const std::string& folder, size_t depth) const;
  // Those that hold the code of a package that is being examined.
  void set_package_folders(Strings folders);
  // Of those that `is_wanted`, which must not differ between callers with the same `key`.
  const FolderIndex& index_of_package(const std::string& key,
                                      const std::function<bool(const std::string&)>& is_wanted) const;
  // The libraries that the package's record lists under this file name, in any case.
  Strings recorded_libraries(const Package& package, std::string_view name) const;
  const ExportIndex& exports_of(const Binary& binary, bool with_internal = false) const;
  // The folders that /etc/ld.so.conf names, which the loader sees only through the cache.
  const Strings& configured_folders() const;

 private:
  std::unique_ptr<const linking::InputFiles> link_inputs_;
  Memo<const FolderIndex*> index_by_path_;
  Memo<std::unique_ptr<FolderIndex>> index_by_identity_;
  Strings package_folders_;
  std::optional<Memo<std::unique_ptr<FolderIndex>>> package_indexes_{std::in_place};
  Memo<std::map<std::string, Strings>> recorded_libraries_;
  Memo<ExportIndex, const Binary*> exports_;
  Memo<ExportIndex, const Binary*> exports_with_internal_;
  Lazy<Strings> configured_folders_;
};

}  // namespace ldwhy
