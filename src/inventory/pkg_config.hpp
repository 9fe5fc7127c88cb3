#pragma once

#include <memory>

#include "files/file_tree.hpp"
#include "formats/pc_file.hpp"
#include "loader/variables.hpp"

namespace ldwhy {

// What one .pc file declares.
struct PcPackage {
  std::string name;
  std::string path;
  std::string version{};
  std::vector<std::string> libs{};
  std::vector<std::string> private_libs{};
  std::vector<PcRequirement> required{};
  std::vector<PcRequirement> private_required{};
  std::vector<PcRequirement> provided{};
  int private_line = 0;  // Of Libs.private, or else of Libs.
};

// Finds packages as pkg-config would, with its variables. For one thread.
class PkgConfig {
 public:
  PkgConfig(const FileTree& files, const Variables& variables);

  const std::vector<std::string>& folders() const { return folders_; }
  // By name, by what it provides, or by the path of its file, whose folder is then searched too. Null if
  // there is none. Throws UsageError for a file that cannot be read.
  const PcPackage* find(const std::string& name);
  // Whether pkg-config would leave this folder's -L out.
  bool is_implied(const std::string& folder) const;

 private:
  const PcPackage* read(const std::string& path);
  const PcPackage* find_provider(const std::string& name);
  std::string in_sysroot(const std::string& word) const;

  const FileTree& files_;
  const Variables& variables_;
  std::vector<std::string> folders_;
  std::map<std::string, PcPackage> by_path_;
};

}  // namespace ldwhy
