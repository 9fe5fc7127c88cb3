#include "diagnose/tree.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/package_setup.hpp"
#include "report/formats.hpp"

namespace ldwhy {
namespace {

class Tree final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("FILE", "A program or library", 1, 1);
    line.output_options(tree_format_names());
    line.text("--symbol", symbol_, "NAME",
              "Show who binds this symbol to whom; a name, mangled or not, or a glob");
    line.process_options();
    line.machine_options();
    line.policy_options();
  }

  int run(const Options& options) override {
    const CheckSetup& setup = setup_holding(options, options.inputs[0]);
    return deliver(build_tree(setup.checker, options.inputs[0], symbol_), setup.policy, options);
  }

  std::string symbol_;
};

}  // namespace

std::unique_ptr<Command> make_tree_command() { return std::make_unique<Tree>(); }

}  // namespace ldwhy
