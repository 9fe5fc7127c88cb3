#include "commands/matrix/matrix.hpp"

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// Owns the trees in which plugins meet installs. A package is laid over each install's tree in turn.
class Meetings {
 public:
  explicit Meetings(const Options& options) : options_(options) {}

  void add_install(const std::string& typed) try {
    const auto package = find_package(TargetFiles::disk(), typed);
    const TargetFiles& tree = package ? trees_.emplace_back(options_, *package) : TargetFiles::of(options_);
    const CheckSetup& setup = package ? setups_.emplace_back(options_, tree) : CheckSetup::open(options_);
    const std::string folder = package ? tree.package->folder : setup.system.files.from_user_path(typed);
    columns_.push_back({&tree, folder, &installs_.emplace_back(setup.checker, typed, folder)});
  } catch (const FormatError& error) {
    throw UsageError(format("--against {}: {}", typed, error.what()));
  }

  Plugin plugin_named(const std::string& typed) try {
    Plugin plugin{typed, {}};
    const auto package = package_named(options_, typed);
    for (const Column& column : columns_) {
      if (!package) {
        plugin.installs.push_back(column.install);
        plugin.is_one_file = !column.tree->files().is_directory(column.tree->files().from_user_path(typed));
        continue;
      }
      const TargetFiles& tree = trees_.emplace_back(*column.tree, *package);
      if (tree.package->kind == OpenPackage::Kind::Root) throw UsageError(typed + ": an image is no plugin");
      const CheckSetup& setup = setups_.emplace_back(options_, tree);
      CheckSettings settings = setup.checker.settings();
      settings.judges_package = false;  // The install stands for what it requires.
      plugin.installs.push_back(
          &installs_.emplace_back(Checker(setup.inventory, settings), column.install->name, column.folder));
      plugin.is_one_file = package->names_member;
      plugin.members = tree.package->members;
      plugin.interpreter_tags = tree.package->interpreter_tags;
    }
    return plugin;
  } catch (const FormatError& error) {
    throw UsageError(format("{}: {}", typed, error.what()));
  }

 private:
  struct Column {
    const TargetFiles* tree;
    std::string folder;
    const Install* install;
  };

  const Options& options_;
  std::deque<TargetFiles> trees_;
  std::deque<CheckSetup> setups_;
  std::deque<Install> installs_;
  std::vector<Column> columns_;
};

}  // namespace

int matrix_command(CommandLine& line) {
  Strings against;
  line.inputs("PLUGIN",
              "Shared libraries that a framework opens, or wheels, folders and environments of them");
  line.list("--against", against, "INSTALL...",
            "Builds of that framework: prefixes, site-packages folders or wheels");
  line.check_options();
  const Options& options = line.parse();

  if (against.empty()) throw UsageError("name the builds of the host after --against");
  Meetings meetings(options);
  for (const std::string& typed : against) meetings.add_install(typed);
  std::vector<Plugin> plugins;
  for (const std::string& typed : options.inputs) plugins.push_back(meetings.plugin_named(typed));
  return deliver(judge_matrix(plugins), options);
}

}  // namespace ldwhy
