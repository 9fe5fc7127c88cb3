#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inventory/owners.hpp"
#include "python/condition.hpp"

// What a wheel's RECORD and METADATA, or a record in conda-meta, says of its package.
namespace ldwhy {

struct Requirement {
  std::string name;                   // Normalised.
  std::vector<std::string> extras{};  // Those of the required package that it asks for.
  std::string marker{};

  // Whether it is in force when its own package is installed with this extra, or with none.
  bool applies(const PythonPlatform& platform, const std::string& extra = "") const;
  bool applies_with_some_extra(const PythonPlatform& platform) const;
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
