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

class Check final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PATH", "Programs, libraries and folders");
    line.output_options();
    line.threads_option();
    line.process_options();
    line.machine_options();
    line.policy_options();
  }

  int run(const Options& options) override {
    const Workspace& workspace = Workspace::open(options);
    return deliver(check_with_progress(workspace.checker, options.inputs), workspace.policy, options);
  }
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<Check>(); }

}  // namespace ldwhy
