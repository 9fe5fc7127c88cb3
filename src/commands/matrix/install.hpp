#pragma once

#include <map>

#include "diagnose/checker.hpp"
#include "python/imports.hpp"

namespace ldwhy {

// One build of a plugin's host: a prefix, a site-packages folder, or a wheel laid over the system.
class Install {
 public:
  // Throws UsageError if `folder` is none, or holds no library.
  Install(const Checker& judge, std::string typed_name, const std::string& folder);

  std::string name;
  Inventory inventory;  // It looks in the install for explanations.
  Checker checker;

  // The process that opens the plugin once this install's framework is imported.
  Plan plan_for(const std::string& plugin) const;
  bool has_library(std::string_view file_name) const { return libraries_.contains(file_name); }
  // Whether it has a library that this one looks like a split-off part of: libtorch_cuda for
  // libtorch_cuda_cu.
  bool has_whole_of(std::string_view file_name) const;

 private:
  void add_libraries(const std::string& folder, size_t depth);
  std::map<std::string, std::string, std::less<>> answers_for(const Binary& plugin) const;
  // The Pythons that its own extension modules are for.
  std::vector<std::string> module_versions() const;
  void choose_host(const std::string& plugin, Plan& plan) const;
  void add_global_preloads(const std::vector<std::string>& framework, Plan& plan) const;
  bool may_come_later(const std::string& library, const std::string& user) const;
  void excuse_own_needs(const std::vector<std::string>& framework, Plan& plan) const;

  std::string folder_;
  PythonEnvironment python_;
  PythonImports imports_;
  std::map<std::string, std::vector<std::string>, std::less<>> libraries_;  // The paths of each file name.
};

}  // namespace ldwhy
