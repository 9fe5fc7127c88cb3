#pragma once

#include <optional>

#include "files/file_tree.hpp"
#include "formats/pc_file.hpp"

namespace ldwhy {

// One line of a .pc or CMake file that passes a dependency on to whoever links an archive.
struct DeclaredDependency {
  std::string file;
  int line = 0;
  std::string field;
  std::string item;  // "-ludev", or the name of a required package.
};

// The words of a Libs field, with -l and -L joined to their values.
std::vector<std::string> link_words(const PcField& field);

// What pkg-config files say of static libraries.
class PcPackages {
 public:
  // Of two files with one name, the earlier answers a Requires.
  PcPackages(const FileTree& files, const std::vector<std::string>& paths);

  // The .pc file whose Libs names this archive; the nearest, if several do.
  std::optional<std::string> describing(const std::string& archive) const;
  // For each library in the package's static closure, by link name, the lines that lead to it.
  std::vector<std::pair<std::string, std::vector<DeclaredDependency>>> closure(
      const std::string& pc_path) const;
  // The folders that it gives with -L.
  std::vector<std::string> library_folders(const std::string& pc_path) const;

 private:
  struct Entry {
    std::string path;
    PcFile file;
  };
  const Entry* find_package(std::string_view name) const;

  const FileTree& files_;
  std::vector<Entry> entries_;
};

// The INTERFACE_LINK_LIBRARIES line that names `library`, in the exported CMake targets of this archive.
std::optional<DeclaredDependency> find_in_cmake_exports(const FileTree& files,
                                                        const std::vector<std::string>& paths,
                                                        const std::string& archive, std::string_view library);

}  // namespace ldwhy
