#pragma once

#include "files/file_tree.hpp"
#include "formats/binary.hpp"
#include "formats/pc_file.hpp"
#include "loader/variables.hpp"

namespace ldwhy {

// One item of a .pc or CMake file that passes a dependency on to whoever links an archive.
struct Declaration {
  std::string file;
  int line = 0;
  std::string field;
  std::string item;  // "-ludev", or the name of a required package.
};

struct DeclaredLibrary {
  std::string name;  // What follows -l.
  std::vector<Declaration> route;
  Strings folders;  // That its .pc file gives with -L.
};

// The link name of the library that a flag or path brings in, if any.
std::string_view library_of(std::string_view word);

// What one .pc file declares.
struct PcPackage {
  std::string name;
  std::string path;
  std::string version{};
  Strings libs{};
  Strings private_libs{};
  std::vector<PcRequirement> required{};
  std::vector<PcRequirement> private_required{};
  std::vector<PcRequirement> provided{};
  std::vector<Declaration> declarations{};  // Of all those words and requirements.
  int private_line = 0;                     // Of Libs.private, or else of Libs.
};

// Finds packages as pkg-config would, with its variables. For one thread.
class PkgConfig {
 public:
  // `own_folders` come after those of PKG_CONFIG_PATH.
  PkgConfig(const FileTree& files, const Variables& variables, const std::string& machine = native_machine(),
            const Strings& own_folders = {});

  const Strings& folders() const { return folders_; }
  // By name, by what it provides, or by the path of its file, whose folder is then searched too. Null if
  // there is none. Throws UsageError for a file that cannot be read.
  const PcPackage* find(const std::string& name);
  // Whether pkg-config would leave this folder's -L out.
  bool is_implied(const std::string& folder) const;
  // The package whose Libs names this archive; the nearest, if several do. May be null.
  const PcPackage* describing(const std::string& archive);
  // The other libraries in the static closure of that package, nearest first.
  std::vector<DeclaredLibrary> declared_by(const std::string& archive);

 private:
  const PcPackage* read(const std::string& path);
  // Those that can be read, in the order of the search.
  const std::vector<const PcPackage*>& all();
  std::string in_sysroot(const std::string& word) const;

  const FileTree& files_;
  const Variables& variables_;
  std::string_view triplet_;
  Strings folders_;
  std::optional<std::vector<const PcPackage*>> all_;
  std::map<std::string, PcPackage> by_path_;
};

}  // namespace ldwhy
