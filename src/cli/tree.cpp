#include "diagnose/tree.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "report/formats.hpp"

namespace ldwhy {

int tree_command(CommandLine& line) {
  std::string symbol;
  line.inputs("FILE", "A program or library", 1, 1);
  line.output_options(tree_format_names());
  line.text("--symbol", symbol, "NAME",
            "Show who binds this symbol to whom; a name, mangled or not, or a glob");
  line.process_options();
  line.machine_options();
  line.policy_options();
  const Options& options = line.parse();

  const CheckSetup& setup = setup_holding(options, options.inputs[0]);
  return deliver(build_tree(setup.checker, options.inputs[0], symbol), options);
}

}  // namespace ldwhy
