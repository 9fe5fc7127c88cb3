#include "cli/commands.hpp"

namespace ldwhy {

std::unique_ptr<Command> make_matrix_command() { return nullptr; }

}  // namespace ldwhy
