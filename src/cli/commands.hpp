#pragma once

#include <array>

#include "cli/command_line.hpp"

namespace ldwhy {

std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_tree_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_import_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_matrix_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_link_command();
std::unique_ptr<Command> make_flags_command();
std::unique_ptr<Command> make_fix_command();
std::unique_ptr<Command> make_port_command();

struct CommandEntry {
  const char* name;
  std::unique_ptr<Command> (*make)();
  const char* summary;
};

inline constexpr auto kCommands = std::to_array<CommandEntry>({
    {"check", make_check_command, "Will these files, folders and packages load? (the default command)"},
    {"tree", make_tree_command, "Which file answers each dependency, and by which rule?"},
    {"explain", make_explain_command, "What is behind this pasted traceback or log?"},
    {"import", make_import_command, "What fails to load when Python imports these modules?"},
    {"run", make_run_command, "What fails to load when this command runs?"},
    {"matrix", make_matrix_command, "Which builds of their host do these plugins work with?"},
    {"doctor", make_doctor_command, "What should I attach to my bug report?"},
    {"link", make_link_command, "Will this link, with no symbol left open?"},
    {"flags", make_flags_command, "Which link flags embed this package's archive completely?"},
    {"fix", make_fix_command, "Repair a binary without rebuilding it"},
    {"port", make_port_command, "What breaks on another architecture?"},
});

}  // namespace ldwhy
