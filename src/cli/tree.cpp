#include "diagnose/tree.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/names.hpp"
#include "cli/setup.hpp"
#include "commands/packages/bundles/appimage.hpp"
#include "diagnose/packages/review.hpp"
#include "report/formats.hpp"

namespace ldwhy {

int tree_command(CommandLine& line) {
  std::string symbol;
  line.inputs("FILE|PACKAGE", "A program or library, or an installed Python package", 1, 1);
  line.output_options(tree_format_names());
  line.text("--symbol", symbol, "NAME",
            "Show who binds this symbol to whom; a name, mangled or not, or a glob");
  line.process_options();
  line.machine_options();
  line.policy_options();
  const Options& options = line.parse();

  std::string typed = options.inputs[0];
  if (!package_named(options, typed) && is_package_name(options, typed)) {
    const CheckSetup& setup = CheckSetup::open(options);
    const std::string path = main_file_of(setup.checker, python_for_names(options, {typed}), typed);
    if (path.empty())
      throw UsageError(typed + ": neither a file nor an installed package with native code of its own");
    typed = setup.system.files.to_user_path(path);
  }
  const CheckSetup& setup = setup_holding(options, typed);
  DependencyTree tree = build_tree(setup.checker, typed, symbol);
  if (!setup.checker.settings().judges_package) review_packages(setup.checker, tree.report);
  if (setup.appimage) adapt_to_appimage(*setup.appimage, tree.report);
  return deliver(std::move(tree), options);
}

}  // namespace ldwhy
