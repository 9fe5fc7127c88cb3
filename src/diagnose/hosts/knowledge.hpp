#pragma once

#include "diagnose/checker.hpp"
#include "diagnose/hosts/family_index.hpp"
#include "diagnose/hosts/listed_modules.hpp"
#include "diagnose/hosts/release_marks.hpp"
#include "python/imports.hpp"
#include "python/requirement_graph.hpp"

namespace ldwhy {

// A program that takes the plugins of a known host.
struct HostProgram {
  std::string path;
  bool is_preferred = false;  // It is in the plugin's own tree, or is the one that the user's shell runs.
};

// What one package requires.
struct RequiredPackages {
  const RequirementGraph& graph;
  Package package;
  Strings absent;  // Of its own requirements, those that are not installed.
};

// The code of a package of the system's.
struct Product {
  Suppliers members{};
  Strings other_files{};
};

// What the loads of one import leave in a Windows process. Each is known by its position in the trace.
struct EarlierLoads {
  std::map<std::string, std::pair<std::string, size_t>> libraries;  // The path and the load, by name.
  std::set<size_t> failures;
};

class ImportedFiles;

// What the rules that choose a host ask about files. Each answer is computed once, and shared between
// threads.
class HostKnowledge {
 public:
  // Throws UsageError if the settings name an interpreter that cannot be used.
  HostKnowledge(const Inventory& known, const CheckSettings& check_settings);
  ~HostKnowledge();

  const Inventory& inventory;
  const TargetSystem& system;
  const CheckSettings& settings;
  std::optional<PythonEnvironment> named_python;
  PythonImports imports;
  Memo<Strings> related_programs;  // By the folder of a plugin.
  Memo<EarlierLoads> earlier_loads;
  Memo<std::vector<HostProgram>> host_programs;  // By the host's name and the folder of a plugin.
  Memo<HostRelease> host_releases;               // By the program.
  Memo<ListedModules> listed_modules;            // By the host's name and the program.
  Memo<Product> products;                        // By the package's name, or its first file.
  Memo<bool, const Product*> sets_library_path;
  Memo<std::unique_ptr<Memo<size_t, const Binary*>>>
      supplied_counts;  // By what one file lacks, and by supplier.

  struct Place {
    std::optional<PythonEnvironment> environment;
    std::string import_root;
  };
  const Place& place_of(const std::string& path) const;
  // Throws as active_environment does.
  const std::optional<PythonEnvironment>& active_python(const std::string& version) const;

  const std::optional<PythonEnvironment>& active_python_for_windows(const std::string& version) const;

  const Family& family_of(const std::string& path, const Binary& binary) const;
  // What opening the library in that host adds to it, or for a program all that it starts with.
  const Suppliers& loaded_with(const std::string& path, const std::string& host) const;
  const Suppliers& programs_in(const std::string& folder) const;
  // `path` is a file of the package.
  const RequiredPackages& required_by(const Package& package, const PythonEnvironment& environment,
                                      const std::string& path) const;

  // What the imports of the packages around this path may load.
  ImportedFiles& imported_files(const PythonEnvironment& environment, const std::string& path) const;

  Suppliers open_all(const Strings& paths) const;

 private:
  Suppliers files_in_folder(const std::string& home) const;

  Memo<Place> places_;
  Memo<std::optional<PythonEnvironment>> environments_;  // By site folder.
  Memo<std::optional<PythonEnvironment>> active_pythons_;
  Memo<std::unique_ptr<Family>> families_;
  Memo<Suppliers> loaded_;
  Memo<Suppliers> programs_;
  Memo<RequiredPackages> required_;
  Memo<std::unique_ptr<RequirementGraph>> requirement_graphs_;
  Memo<std::unique_ptr<ImportedFiles>> imported_files_;
};

// The folders between `path` and a lib or libexec above it, innermost first: /usr/lib/llvm-14/lib and
// /usr/lib/llvm-14. They belong to one installed product.
Strings private_folders_above(const FileTree& files, const std::string& path);

// Chooses the process that a file is meant for, when the user names none. `plan` starts the file at `path`
// or opens it last, and is completed.
std::unique_ptr<Process> settle_host(const HostKnowledge& knowledge, const std::string& path, Depth depth,
                                     Plan& plan);
// Whether it is loaded under its own name, or built into another program as PHP is into Apache.
bool has_host(const Scope& objects, const std::string& program, const PluginHost& host);
// For a plugin of a known host, in whichever program: puts its own faults into the plan.
void check_plugin(const HostKnowledge& knowledge, const Process& process, Plan& plan);
// Says in the host's terms what the findings of such a plugin mean.
void explain_for_host(const Inquiry& inquiry, const Process& process, const Plan& plan, Findings& findings);
// Where the source adds a folder that is not known, a DLL is only likely to be missing.
void doubt_missing_dlls(const Plan& plan, Findings& findings);

}  // namespace ldwhy
