#pragma once

#include <map>
#include <unordered_map>

#include "inventory/inventory.hpp"
#include "python/metadata.hpp"

namespace ldwhy {

// The packages of one environment, and what they ask of each other. For one thread.
class InstalledPackages {
 public:
  InstalledPackages(const Inventory& inventory, PythonEnvironment environment);

  const PythonEnvironment python;

  // Each once: a conda package that carries a wheel's record is not listed as that wheel too.
  const std::vector<const Package*>& all() const { return listed_; }
  // The one that the name stands for, to pip or to conda. Null if there is none.
  const Package* find(std::string_view name) const;
  const Package* find_conda(std::string_view name) const;
  const Package* same_as(const std::optional<Package>& package) const;
  // Those whose record lists this top-level module, whether or not it is still there.
  std::vector<const Package*> with_module(std::string_view name) const;

  // The first that lists this library, wheels before conda's packages. Null if none does.
  const Package* with_library(const std::string& path) const;

  // The folders in which an editable install has left its modules. None for any other package.
  Strings editable_homes_of(const Package& package) const;
  // By its record and by those, with absolute paths.
  const Strings& files_of(const Package& package) const;
  const Strings& libraries_of(const Package& package) const;
  // The folders and files of the modules that it installed at the top of a site folder.
  Strings tops_of(const Package& package) const;

  // Those that are in force here.
  const std::vector<Requirement>& requirements_of(const Package& package) const;
  // All that `package` asks of `other`, as one specifier.
  std::string asked_of(const Package& package, const Package& other) const;
  // The package, and all that it requires, directly or not.
  std::vector<const Package*> with_requirements(const Package& package) const;

 private:
  bool is_listed(const Package* package) const { return std::ranges::binary_search(listed_, package); }

  const Inventory& inventory_;
  std::vector<Package> recorded_;
  std::vector<const Package*> listed_;
  std::map<std::string, const Package*, std::less<>> wheels_;
  std::map<std::string, const Package*, std::less<>> of_conda_;
  mutable std::unordered_map<std::string_view, const Package*> by_library_;
  mutable std::map<const Package*, Strings> files_;
  mutable std::map<const Package*, Strings> libraries_;
  mutable std::map<const Package*, std::vector<Requirement>> requirements_;
  mutable std::map<const Package*, std::vector<const Package*>> required_;
};

}  // namespace ldwhy
