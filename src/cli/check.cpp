#include <cstdio>

#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "diagnose/scan.hpp"
#include "report/json_report.hpp"

namespace ldwhy {

int check_command(const Options& options) {
  const Workspace& workspace = Workspace::open(options);
  Report report = check_paths(workspace.checker, options.inputs);
  workspace.policy.apply(report);
  std::fputs(render_json(report).c_str(), stdout);
  return workspace.policy.exit_status(report);
}

}  // namespace ldwhy
