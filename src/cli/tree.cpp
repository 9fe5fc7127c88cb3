#include "diagnose/tree.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/workspace.hpp"

namespace ldwhy {

int tree_command(const Options& options) {
  const Workspace& workspace = Workspace::open(options);
  return deliver(build_tree(workspace.checker, options.inputs[0], options.symbol), workspace.policy, options);
}

}  // namespace ldwhy
