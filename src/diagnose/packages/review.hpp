#pragma once

#include "diagnose/scan.hpp"
#include "python/environment.hpp"

// Turns what was found about files into answers about the packages that own them.
namespace ldwhy {

// What is known of an import that failed.
struct FailedImportClues {
  Strings frames{};   // The source files of its traceback, outermost first.
  Strings modules{};  // Those that its message speaks of.
  std::string absent_module{};
  // What the message says that the innermost frame needs: protobuf, and <3.21.
  std::string host{};
  std::string specifier{};
};

// The packages to examine as a whole, beside those whose files were scanned.
struct ReviewScope {
  Strings folders{};  // All that are installed below these.
  std::vector<Package> packages{};
  // Python is taken to start in the working folder, so what lies there may hide a package.
  bool minds_working_folder = false;
  // It makes errors of what is otherwise only suspect.
  const FailedImportClues* clues = nullptr;
  // Then the pins that any package has on it count, and not only those of native packages.
  Owner newcomer{};
};

// Adds a target for each package with a fault that no single file shows, names releases and commands, and
// makes warnings of the parts that no import needs.
void review_packages(const Checker& checker, Report& report, const ReviewScope& scope = {});

// check_paths, and then the review of all that it met.
Report check_with_packages(const Checker& checker, const Strings& paths, const ScanSettings& settings = {},
                           ReviewScope scope = {});

// All that this interpreter would import from.
Report check_environment(const Checker& checker, const PythonEnvironment& python,
                         const ScanSettings& settings, const ReviewScope& scope);
// Judges installed packages by the name of a distribution or module, with all that they require. Without
// names it judges the whole environment. A name that is neither is a problem of the report.
Report check_installed(const Checker& checker, const PythonEnvironment& python, const Strings& names,
                       const ScanSettings& settings = {});

// The faults that these clues lead to in this environment. None if its files show none.
std::vector<Target> examine_import(const Checker& checker, const PythonEnvironment& python,
                                   const FailedImportClues& clues);

// For modules that were imported, though their files are gone: Python takes a bare folder for a package.
Findings find_hollow_modules(const Checker& checker, const PythonEnvironment& python, const Strings& modules);

// What is wrong in the environment of `after`, where a new package lies, and not in that of `before`.
Report harm_of_installing(const Checker& before, const Checker& after, const Package& newcomer);

// The extension module that importing this module or distribution opens first, or else its first library.
// Empty if it has none.
std::string main_file_of(const Checker& checker, const PythonEnvironment& python, const std::string& name);
// The top-level modules of a distribution, or else the name itself.
Strings modules_named(const Inventory& inventory, const PythonEnvironment& python, const std::string& name);

}  // namespace ldwhy
