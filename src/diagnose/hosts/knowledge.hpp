#pragma once

#include "diagnose/checker.hpp"
#include "inventory/package_records.hpp"
#include "python/imports.hpp"

namespace ldwhy {

// A file that some process has, and the names that it answers to there.
struct Supplier {
  std::string path;
  const Binary* binary = nullptr;
  std::vector<std::string> names{};
};
using Suppliers = std::vector<Supplier>;

// The files that are shipped together: one package, or else one folder.
struct Family {
  std::optional<Package> package{};
  Suppliers members{};

  bool holds(const Binary* binary) const;
};

// What the rules that choose a host ask about files. Each answer is computed once, and shared between
// threads.
class HostKnowledge {
 public:
  // Throws UsageError if the settings name an interpreter that cannot be used.
  HostKnowledge(const Inventory& known, const CheckSettings& check_settings);

  const Inventory& inventory;
  const TargetSystem& system;
  const CheckSettings& settings;
  std::optional<PythonEnvironment> named_python;
  PythonImports imports;
  Memo<std::vector<std::string>> related_programs;  // By the folder of a plugin.

  struct Place {
    std::optional<PythonEnvironment> environment;
    std::string import_root;
  };
  const Place& place_of(const std::string& path) const;
  const std::optional<PythonEnvironment>& active_python(const std::string& version) const;

  const Family& family_of(const std::string& path) const;
  // What opening the library in that host adds to it, or for a program all that it starts with.
  const Suppliers& loaded_with(const std::string& path, const std::string& host) const;
  const std::vector<std::string_view>& libraries_named_by(const Binary& binary) const;
  const Suppliers& programs_in(const std::string& folder) const;

  struct Required {
    std::vector<std::pair<std::string, std::string>> libraries;  // Each path, with its package's name.
    std::vector<std::string> absent;                             // The names of those that are not installed.
  };
  // Through any number of packages.
  const Required& required_by(const Package& package, const PythonEnvironment& environment,
                              const PythonPlatform& platform) const;

 private:
  Suppliers open_all(const std::vector<std::string>& paths) const;
  Family family_in_folder(const std::string& home) const;

  Memo<Place> places_;
  Memo<std::optional<PythonEnvironment>> active_pythons_;
  Memo<Family> families_;
  Memo<Suppliers> loaded_;
  Memo<std::vector<std::string_view>, const Binary*> named_;
  Memo<Suppliers> programs_;
  Memo<Required> required_;
};

// The folders between `path` and a lib or libexec above it, innermost first: /usr/lib/llvm-14/lib and
// /usr/lib/llvm-14. They belong to one installed product.
std::vector<std::string> private_folders_above(const FileTree& files, const std::string& path);

// Chooses the process that a file is meant for, when the user names none. `plan` starts the file at `path`
// or opens it last, and is completed.
std::unique_ptr<Process> settle_host(const HostKnowledge& knowledge, const std::string& path, Depth depth,
                                     Plan& plan);

}  // namespace ldwhy
