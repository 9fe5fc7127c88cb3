#include "commands/matrix/matrix.hpp"

#include "cli/check_setup.hpp"
#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/target_files.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

class Matrix final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PLUGIN", "Shared libraries that a framework opens");
    line.list("--against", against_, "INSTALL...",
              "Builds of that framework: prefixes, site-packages folders or wheels");
    line.check_options();
  }

  int run(const Options& options) override {
    if (against_.empty()) throw UsageError("name the builds of the host after --against");
    for (const std::string& typed : against_) add_install(options, typed);
    return deliver(judge_matrix(options.inputs, installs_), policy_of(options), options);
  }

  void add_install(const Options& options, const std::string& typed) {
    const auto package = find_package(TargetFiles::disk(), typed);
    if (!package) {
      const CheckSetup& setup = CheckSetup::open(options);
      installs_.emplace_back(setup.checker, typed, setup.system.files.from_user_path(typed));
      return;
    }
    try {
      const TargetFiles& target = target_files_.emplace_back(options, *package);
      installs_.emplace_back(setups_.emplace_back(options, target).checker, typed, target.package->folder);
    } catch (const FormatError& error) {
      throw UsageError(format("--against {}: {}", typed, error.what()));
    }
  }

  Words against_;
  std::deque<TargetFiles> target_files_;
  std::deque<CheckSetup> setups_;
  std::deque<Install> installs_;
};

}  // namespace

std::unique_ptr<Command> make_matrix_command() { return std::make_unique<Matrix>(); }

}  // namespace ldwhy
