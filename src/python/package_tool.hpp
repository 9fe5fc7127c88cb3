#pragma once

#include "python/environment.hpp"

namespace ldwhy {

// The program that installed a package: pip, uv, one of conda's kind, or the system's. Its commands are aimed
// at the package's own environment, whichever is active.
class PackageTool {
 public:
  PackageTool(const TargetSystem& system, const Package& package);
  // For the same package in the environment of another interpreter.
  PackageTool(const TargetSystem& system, const Package& package, const PythonEnvironment& python);
  // For a wheel that is not there yet.
  PackageTool(const TargetSystem& system, const PythonEnvironment& python);

  // `arguments` are options and requirements.
  std::string install(const Strings& arguments) const { return command("install", arguments); }
  // The same, where the new build takes the place of packages that the old one brought.
  std::string exchange(const Strings& arguments) const;
  std::string uninstall(const Strings& names) const;
  // Of the package itself. They keep its flavour.
  std::string reinstall() const;
  std::string upgrade() const;

 private:
  void choose_conda(const FileTree& files, const std::string& prefix);
  void choose_pip(const TargetSystem& system, const PythonEnvironment& python);
  std::string command(const char* verb, const Strings& arguments) const;
  Strings index_options() const;
  std::string path_for_shell(const std::string& path) const;

  const TargetSystem& system_;
  Package package_;
  bool is_on_windows_ = false;
  std::string program_;
  Strings target_;  // The options that choose the environment.
  Strings source_;  // And those that only installing takes.
};

// The file or folder that pip was given for it, or its address. Empty for one from an index.
std::string installed_from(const FileTree& files, const Package& wheel);
bool is_editable(const FileTree& files, const Package& wheel);
// NAME=VERSION=BUILD.
std::string exact_conda_spec(const Package& package);

}  // namespace ldwhy
