#pragma once

#include <unordered_map>

#include "inventory/file_lists.hpp"
#include "inventory/package_records.hpp"
#include "python/metadata.hpp"

namespace ldwhy {

// What the packages of one environment require of each other. Safe to share between threads.
class RequirementGraph {
 public:
  RequirementGraph(const FileTree& files, const PythonEnvironment& environment, PythonPlatform platform);

  // Of its own requirements, those that are not installed.
  Strings absent_requirements(const Package& package) const;

  using Libraries = std::vector<std::pair<std::string, std::string>>;  // Each path, with its package's name.
  // Those of all that it requires, through any number of packages, the nearest first.
  Libraries libraries_for(const Package& package) const;
  // The same, for those with one of these file names.
  Libraries libraries_for(const Package& package, const Strings& names) const;

 private:
  struct Install {
    const Package* package;
    std::string_view extra;
    auto operator<=>(const Install&) const = default;
  };

  const std::vector<Requirement>& requirements(const Package& package) const;
  // `is_start` for the package that is asked about: that an extra of it was wanted shows in what is
  // installed.
  const std::vector<Install>& required_by(const Install& install, bool is_start) const;
  std::vector<const Package*> reached_from(const Package& package) const;
  const std::vector<RecordedFile>& libraries(const Package& package) const;

  const FileTree& files_;
  PythonPlatform platform_;
  std::vector<Package> installed_;
  std::unordered_map<std::string, std::vector<const Package*>> by_name_;
  Lazy<std::unique_ptr<FileLists>> lists_;
  Memo<std::vector<Requirement>> requirements_;
  Memo<std::vector<Install>> required_;
  Memo<std::vector<RecordedFile>> libraries_;
};

}  // namespace ldwhy
