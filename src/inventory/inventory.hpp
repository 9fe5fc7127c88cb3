#pragma once

#include "inventory/export_index.hpp"
#include "inventory/folder_index.hpp"
#include "inventory/owners.hpp"

namespace ldwhy {

// What else is on the target machine. Each part is built at its first use, so a healthy file never pays.
class Inventory {
 public:
  Inventory(const TargetSystem& target_system, std::vector<std::string> extra_trees)
      : system(target_system), search_trees(std::move(extra_trees)), owners(target_system.files) {}

  const TargetSystem& system;
  std::vector<std::string> search_trees;
  Owners owners;

  // Null if there is no such folder. Paths that lead to one folder share an index.
  const FolderIndex* index(const std::string& folder, size_t depth) const;
  const ExportIndex& exports_of(const Image& image, bool with_internal = false) const;
  // The folders that /etc/ld.so.conf names, which the loader sees only through the cache.
  const std::vector<std::string>& configured_folders() const;

 private:
  Memo<const FolderIndex*> index_by_path_;
  Memo<std::unique_ptr<FolderIndex>> index_by_identity_;
  Memo<ExportIndex, const Image*> exports_;
  Memo<ExportIndex, const Image*> exports_with_internal_;
  Lazy<std::vector<std::string>> configured_folders_;
};

}  // namespace ldwhy
