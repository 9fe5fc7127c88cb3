#pragma once

#include "inventory/owners.hpp"
#include "support/text.hpp"

// The files that a wheel's RECORD, a record in conda-meta or the system's database names.
namespace ldwhy {

struct RecordedFile {
  std::string path;
  std::optional<uint64_t> size{};
};

// With absolute paths.
std::vector<RecordedFile> files_of(const FileTree& files, const Package& package,
                                   bool only_libraries = false);
inline std::vector<RecordedFile> libraries_of(const FileTree& files, const Package& package) {
  return files_of(files, package, true);
}

// The cpu_generic_h970db74_0 of a conda package.
std::string_view conda_build_of(const Package& package);
// The modules that a wheel or an egg says it has, wherever they are. Its own name, if it does not say.
Strings top_level_names(const FileTree& files, const Package& package);

// The strings of one array. Parsing the whole would cost tens of milliseconds for a large package, most of it
// for hashes, and neither names nor library paths need escapes.
std::vector<std::string_view> strings_in_conda_record(std::string_view json, std::string_view key);
// In the same way, the first string under this key.
std::string_view json_string(std::string_view json, std::string_view key);

}  // namespace ldwhy
