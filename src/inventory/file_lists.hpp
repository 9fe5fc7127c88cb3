#pragma once

#include "files/file_tree.hpp"
#include "inventory/package.hpp"
#include "support/shortlist.hpp"

namespace ldwhy {

// A package, with the text that lists its files.
struct FileList {
  Package package;
  FileContent content;
};

class FileLists {
 public:
  explicit FileLists(std::vector<FileList> lists);
  FileLists(const FileTree& files, const std::vector<Package>& packages);

  const std::vector<FileList> all;

  // In order. Among them are all that list a file of this name.
  std::vector<const FileList*> that_may_list(std::string_view name) const;

 private:
  Shortlist shortlist_;
};

}  // namespace ldwhy
