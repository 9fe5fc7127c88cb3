#pragma once

#include "commands/explain/pasted_error.hpp"
#include "diagnose/checker.hpp"
#include "diagnose/surroundings.hpp"
#include "python/environment.hpp"

namespace ldwhy {

// What this machine has of the things that a log names.
class NamedFiles {
 public:
  explicit NamedFiles(const Checker& judge);

  const Inventory& inventory;
  const Checker& checker;
  const FileTree& files;
  std::optional<PythonEnvironment> python;  // That of --python, or else the active one.

  // The regular file that a path of this error stands for, or nothing. A message does not show where a path
  // with spaces starts.
  std::string file_named(const PastedError& error, const std::string& path) const;
  // Where a path of a Windows log is in the tree, or nothing. One within site-packages may be in --python's.
  std::string from_windows(const std::string& path) const;
  std::string program_of(const PastedError& error) const;
  // Null unless it is a regular file.
  const Binary* binary_at(const std::string& path) const;
  // The files that the lines before the error lead to, the most likely first.
  Strings files_in_context(const PastedError& error) const;
  // Extension files of any tag for a module's dotted name.
  Strings files_of_module(const PastedError& error) const;
  Strings files_of_qt_plugin(const PastedError& error) const;

  // The Python environment, the working folder, the folder of the error's file, --search and the system.
  const Surroundings& surroundings(const PastedError& error) const;
  // The error's symbol as a library here exports it, if one does: the log may have it demangled or cut short.
  std::string_view exported_as(const PastedError& error) const;

 private:
  Strings libraries_below(const Strings& folders, size_t depth) const;

  Strings site_folders_;
  std::unique_ptr<Process> bare_process_;
  std::unique_ptr<Process> windows_process_;  // The interpreter's, if that is for Windows.
  mutable std::map<std::string, Surroundings> surroundings_;
  mutable std::unordered_map<std::string, std::string_view>
      runtime_names_;  // By declaration, without spaces.
};

}  // namespace ldwhy
