#pragma once

#include "commands/explain/pasted_error.hpp"
#include "diagnose/checker.hpp"
#include "inventory/surroundings.hpp"
#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// What this machine has of the things that a log names.
class ThisMachine {
 public:
  explicit ThisMachine(const Checker& judge);

  const Inventory& inventory;
  const Checker& checker;
  const FileTree& files;

  // The regular file that a path of this error stands for, or nothing. A message does not show where a path
  // with spaces starts.
  std::string file_named(const PastedError& error, const std::string& path) const;
  std::string program_of(const PastedError& error) const;
  // Null unless it is a regular file.
  const Image* image_at(const std::string& path) const;
  // The files that the lines before the error lead to, the most likely first.
  std::vector<std::string> files_in_context(const PastedError& error) const;
  // Extension files of any tag for a module's dotted name.
  std::vector<std::string> files_of_module(const PastedError& error) const;

  // Those of the Python environment, the working folder, --search and the system.
  const std::vector<NearbyLibrary>& libraries() const;
  // What the model says of dlopen(name) in a bare program. Empty if it loads.
  std::vector<Finding> findings_for_opening(const std::string& name) const;
  // The path as shown, with its package if it has one.
  std::string describe(const std::string& path) const;
  std::optional<Package> owner(const std::string& path) const;

 private:
  std::string loader_path() const;
  std::vector<std::string> libraries_below(const std::vector<std::string>& folders, size_t depth) const;

  std::vector<std::string> site_folders_;
  Lazy<std::vector<NearbyLibrary>> libraries_;
};

}  // namespace ldwhy
