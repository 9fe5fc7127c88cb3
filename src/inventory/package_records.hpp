#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inventory/owners.hpp"

// What a wheel's RECORD and METADATA, or a record in conda-meta, says of its package.
namespace ldwhy {

struct Requirement {
  std::string name;          // Normalised.
  bool is_optional = false;  // It belongs to an extra.
};

// Lower case, with `-` for each run of `-`, `_` and `.`.
std::string normalised_name(std::string_view name);

std::vector<Requirement> requirements_in_metadata(std::string_view metadata);
std::vector<Requirement> requirements_of(const FileTree& files, const Package& package);

struct RecordedFile {
  std::string path;  // As written, from the folder that the package is installed to.
  std::optional<uint64_t> size{};
};

// The entries that are named like shared libraries.
std::vector<RecordedFile> libraries_in_record(std::string_view record);
// With absolute paths.
std::vector<RecordedFile> libraries_of(const FileTree& files, const Package& package);

}  // namespace ldwhy
