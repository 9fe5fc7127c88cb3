#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "commands/repair/repair_plan.hpp"
#include "os/this_process.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {

int fix_command(CommandLine& line) {
  bool writes = false;
  bool clears_stack = false;
  line.inputs("PATH", "Programs, libraries and folders");
  line.flag("--write", writes, "Make the edits, and keep backups (default: only show them)");
  line.flag("--clear-executable-stack", clears_stack,
            "Also clear that flag, which code that runs on the stack needs");
  line.check_options();
  const Options& options = line.parse();

  for (const std::string& typed : options.inputs) {
    if (const auto package = package_named(options, typed); package && package->format != Packing::AppDir)
      throw UsageError(
          format("{}: fix does not edit a package; unpack it, fix the folder, and pack it again", typed));
  }
  survive_file_size_limit();
  const CheckSetup& setup = CheckSetup::open(options);
  const auto drop_ignored = [&](Report& report) { setup.policy.apply(report); };
  RepairPlan plan = plan_repair({options.inputs, clears_stack, drop_ignored}, setup.checker);
  return deliver(carry_out(std::move(plan), setup.inventory, writes), options);
}

}  // namespace ldwhy
