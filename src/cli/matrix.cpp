#include "commands/matrix/matrix.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {

int matrix_command(CommandLine& line) {
  Strings against;
  line.inputs("PLUGIN", "Shared libraries that a framework opens");
  line.list("--against", against, "INSTALL...",
            "Builds of that framework: prefixes, site-packages folders or wheels");
  line.check_options();
  const Options& options = line.parse();

  if (against.empty()) throw UsageError("name the builds of the host after --against");
  std::deque<TargetFiles> target_files;
  std::deque<CheckSetup> setups;
  std::deque<Install> installs;
  for (const std::string& typed : against) {
    const auto package = find_package(TargetFiles::disk(), typed);
    if (!package) {
      const CheckSetup& setup = CheckSetup::open(options);
      installs.emplace_back(setup.checker, typed, setup.system.files.from_user_path(typed));
      continue;
    }
    try {
      const TargetFiles& target = target_files.emplace_back(options, *package);
      installs.emplace_back(setups.emplace_back(options, target).checker, typed, target.package->folder);
    } catch (const FormatError& error) {
      throw UsageError(format("--against {}: {}", typed, error.what()));
    }
  }
  return deliver(judge_matrix(options.inputs, installs), options);
}

}  // namespace ldwhy
