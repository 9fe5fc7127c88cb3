#pragma once

#include <optional>

#include "commands/observe/child.hpp"
#include "commands/observe/python_probe.hpp"

namespace ldwhy {

// What happened when a command really ran.
struct Recording {
  std::string program;
  double seconds = 0;
  ChildOutcome outcome;
  std::optional<ImportJournal> journal{};
};

Recording record_run(const ChildRequest& request);
// `request` names the interpreter, and has no arguments but argv[0].
Recording record_import(ChildRequest request, const std::vector<std::string>& modules);

// The file that a shell would run for this word, or nothing.
std::string find_in_path(const std::string& word, std::string_view path_variable);

}  // namespace ldwhy
