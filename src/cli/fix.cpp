#include <csignal>

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/package_setup.hpp"
#include "commands/repair/carry_out.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

class FixCommand final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PATH", "Programs, libraries and folders");
    line.flag("--write", writes_, "Make the edits, and keep backups (default: only show them)");
    line.flag("--clear-executable-stack", clears_stack_,
              "Also clear that flag, which code that runs on the stack needs");
    line.check_options();
  }

  int run(const Options& options) override {
    for (const std::string& typed : options.inputs) {
      if (package_named(options, typed))
        throw UsageError(
            format("{}: fix does not edit a package; unpack it, fix the folder, and pack it again", typed));
    }
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes then fails a write, as a full disk does.
    const CheckSetup& setup = CheckSetup::open(options);
    const auto drop_ignored = [&](Report& report) { setup.policy.apply(report); };
    RepairPlan plan = plan_repair({options.inputs, clears_stack_, drop_ignored}, setup.checker);
    return deliver((writes_ ? carry_out : show_plan)(std::move(plan), setup.inventory), setup.policy,
                   options);
  }

  bool writes_ = false;
  bool clears_stack_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fix_command() { return std::make_unique<FixCommand>(); }

}  // namespace ldwhy
