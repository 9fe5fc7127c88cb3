#include "diagnose/tree.hpp"

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "report/json_report.hpp"

namespace ldwhy {

int tree_command(const Options& options) {
  const Workspace& workspace = Workspace::open(options);
  DependencyTree tree = build_tree(workspace.checker, options.inputs[0], options.symbol);
  workspace.policy.apply(tree.report);
  std::fputs(render_json(tree).c_str(), stdout);
  return workspace.policy.exit_status(tree.report);
}

}  // namespace ldwhy
