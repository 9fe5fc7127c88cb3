#include "cli/check_setup.hpp"
#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "diagnose/link/judge_link.hpp"
#include "inventory/pkg_config.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

class Link final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("TARGET", "With -p, the one target to judge", 0, 1);
    line.text("-p,--build", build_tree_, "DIR", "A build tree of CMake (Makefiles or Ninja) or Meson");
    line.trailing(command_, "-- COMMAND...");
    line.text("--host", host_, "PROGRAM",
              "The program that will open the output, and may define its symbols");
    line.repeatable("--trust", trusted_, "PATH",
                    "A program, or a folder of them, that the build tree may have ldwhy run");
    line.flag("--unconfined", is_unconfined_,
              "Let the compiler and linker write outside their temporary folder");
    line.python_option();
    line.output_options();
    line.threads_option();
    line.variables_option();
    line.search_option();
    line.policy_options();
  }

  int run(const Options& options) override {
    if (build_tree_.empty() == command_.empty() || (build_tree_.empty() && !options.inputs.empty())) {
      throw UsageError("link takes either `-- COMMAND...` or `-p BUILD [TARGET]`");
    }
    const CheckSetup& setup = CheckSetup::open(options);
    const TargetSystem& system = setup.system;
    const linking::LinkTools tools(setup.inventory, {options.variables, trusted_, is_unconfined_});
    const linking::LinkSettings settings{
        .audit = options.audit,
        .is_for_python = !options.python.empty(),
        .host = host_.empty() ? "" : find_program(host_, system),
        .pc_folders = PkgConfig(system.files, system.settings.variables).folders()};
    if (!host_.empty()) system.open_named(settings.host);
    Report report{.targets = {}, .problems = {}, .question = Question::Links};
    if (build_tree_.empty()) {
      report.targets.push_back(judge_link(tools, settings, {system.files, command_, ""}));
    } else {
      report =
          judge_build_tree(tools, settings, build_tree_, options.inputs.empty() ? "" : options.inputs[0]);
    }
    return deliver(std::move(report), setup.policy, options);
  }

  Words command_;
  Words trusted_;
  bool is_unconfined_ = false;
  std::string build_tree_;
  std::string host_;
};

}  // namespace

std::unique_ptr<Command> make_link_command() { return std::make_unique<Link>(); }

}  // namespace ldwhy
