#pragma once

#include <deque>

#include "diagnose/hosts/knowledge.hpp"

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
  Strings module_versions() const;
  void choose_host(const std::string& plugin, Plan& plan) const;
  void add_global_preloads(const Strings& framework, Plan& plan) const;
  bool may_come_later(const std::string& library, const std::string& user) const;
  void excuse_own_needs(const Strings& framework, Plan& plan) const;

  std::string folder_;
  PythonEnvironment python_;
  std::map<std::string, Strings, std::less<>> libraries_;  // The paths of each file name.
};

// A target for each plugin with each install, and the table of them. Plugins are paths as typed.
// Throws UsageError if one cannot be read.
Report judge_matrix(const Strings& plugins, const std::deque<Install>& installs);

}  // namespace ldwhy
