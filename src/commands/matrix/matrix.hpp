#pragma once

#include <deque>

#include "diagnose/hosts/knowledge.hpp"

namespace ldwhy {

// The same for names that a loader takes for one.
std::string library_key(std::string_view file_name);

// One build of a plugin's host: a prefix, a site-packages folder, or a wheel laid over the system.
class Install {
 public:
  // Throws UsageError if `folder` is none, or holds no library.
  Install(const Checker& judge, std::string typed_name, const std::string& folder);

  std::string name;
  Inventory inventory;  // It looks in the install for explanations.
  Checker checker;

  // The process that opens the plugin once this install's framework is imported.
  // `own_files` are those of the plugin's package, which the install's never stand in for.
  Plan plan_for(const std::string& plugin, const Strings& own_files = {}) const;
  // The releases of Python that it is for. Empty if nothing says.
  Strings python_releases() const;
  // Whether its Python takes another build of this module, which lies beside it.
  bool takes_twin_of(const std::string& plugin, const Strings& own_files) const;
  bool is_for_windows() const { return python_.is_windows; }
  bool has_windows_interpreter() const { return python_.is_windows && !python_.interpreter.empty(); }
  bool has_library(std::string_view file_name) const { return libraries_.contains(library_key(file_name)); }
  // Whether it has a library that this one looks like a split-off part of: libtorch_cuda for
  // libtorch_cuda_cu.
  bool has_whole_of(std::string_view file_name) const;

 private:
  void add_libraries(const std::string& folder, size_t depth);
  std::map<std::string, std::string, std::less<>> answers_for(const Binary& plugin) const;
  void add_own_preloads(const std::string& plugin, const Strings& own_files, Plan& plan) const;
  void complete_for_windows(const Strings& own_files, Plan& plan) const;
  void choose_host(const std::string& plugin, Plan& plan) const;
  void add_global_preloads(const Strings& framework, Plan& plan) const;
  bool may_come_later(const std::string& library, const std::string& user) const;
  void excuse_own_needs(const Strings& framework, Plan& plan) const;

  std::string folder_;
  PythonEnvironment python_;
  std::map<std::string, Strings, std::less<>> libraries_;  // The paths of each library_key.
};

// A row of the matrix: one file, or a wheel, a package's folder or an environment.
struct Plugin {
  std::string typed;
  std::vector<const Install*> installs;  // Each sees the plugin's files.
  bool is_one_file = true;
  Strings members{};           // Of a package that is not installed.
  Strings interpreter_tags{};  // Of a wheel.
};

struct PluginFiles {
  Strings own{};     // All its libraries, and copies of its host are none of them.
  Strings judged{};  // Those that use the host, or all if none does.
  bool use_host = true;
};
// As paths of the installs' trees. Throws UsageError if there is nothing to judge.
PluginFiles files_of_plugin(const Plugin& plugin);

// Whether the file is loaded only on request, and fails only for want of something that is not the host's.
bool is_optional_failure(const Plugin& plugin, const Install& install, const std::string& path,
                         const Target& target);

// A target for each plugin with each install, and the table of them. Throws UsageError if one cannot be read.
Report judge_matrix(const std::vector<Plugin>& plugins);

}  // namespace ldwhy
