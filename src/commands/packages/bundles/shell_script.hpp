#pragma once

#include "commands/packages/bundles/shell_values.hpp"

namespace ldwhy {

// A command, and what it inherits.
struct Handover {
  Strings command;
  NamedValues variables{};  // Those that launchers have exported.
  std::string working_directory{};
  bool is_guessed = false;  // Something that bears on the loader could not be worked out.
  bool is_certain = true;   // This very file is executed, whatever could not be worked out.
};

// Reads the shell script that `start` runs, without arguments, up to the last program within `bundle` that it
// starts. The command is empty if there is none. Nothing is run.
Handover follow_script(const FileTree& files, const Variables& inherited, const std::string& bundle,
                       const Handover& start);

}  // namespace ldwhy
