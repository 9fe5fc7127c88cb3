#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/workspace.hpp"
#include "diagnose/scan.hpp"

namespace ldwhy {
namespace {

Report check_with_progress(const Checker& checker, const std::vector<std::string>& paths) {
  ProgressLine progress;
  return check_paths(checker, paths, [&](size_t done, size_t total) { progress.update(done, total); });
}

}  // namespace

int check_command(const Options& options) {
  const Workspace& workspace = Workspace::open(options);
  return deliver(check_with_progress(workspace.checker, options.inputs), workspace.policy, options);
}

}  // namespace ldwhy
