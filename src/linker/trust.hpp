#pragma once

#include "linker/passed_words.hpp"

namespace ldwhy::linking {

// What may run on behalf of one command. All that the user typed may. Of what only examined files name, that
// which is installed may, and that which is under a path given to --trust. Each check throws UsageError.
class Trust {
 public:
  Trust(const FileTree& files, const LinkCommand& command, const Strings& trusted_paths,
        std::string_view search_path);

  // In the folders of PATH that can be trusted. Empty if it is in none.
  std::string look_up(const std::string& name) const;
  // Checks the program and its NAME=VALUE settings, and gives its path.
  std::string find_program(const std::string& name, const Strings& settings) const;
  // Settings that keep a program from finding its helpers in the folder that it runs in.
  Strings precautions(const Strings& user_settings) const;
  void check_linker(const std::string& linker, const std::string& driver) const;
  void check_arguments(const PassedWords& words) const;

 private:
  bool is_named(const std::string& path) const;
  bool is_examined(const std::string& real_path) const;
  bool is_installed(const std::string& path) const;
  [[noreturn]] void refuse(std::string_view what, const std::string& path = "") const;
  void check_place(std::string_view option, const std::string& path) const;
  void check_tool_prefix(const std::string& prefix) const;
  void check_driver_option(std::string_view option, const std::string& next, bool has_sysroot) const;
  void check_linker_option(std::string_view word, const std::string& next) const;

  const FileTree& files_;
  const LinkCommand& command_;
  Strings named_;
  Strings doubted_;  // The examined files that the user has not vouched for.
  Strings program_folders_;
};

// The first of these NAME=VALUE settings for the name, or else ldwhy's own variable.
std::string_view value_of(const char* name, const Strings& settings);

}  // namespace ldwhy::linking
