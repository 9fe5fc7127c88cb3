#include "cli/workspace.hpp"

#include "files/root_tree.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kSmallestPage = 4096;

MachineSettings machine_settings(const Options& options) {
  if (options.page_size != 0 &&
      (options.page_size < kSmallestPage || !std::has_single_bit(options.page_size))) {
    throw UsageError(format("--page-size {}: not a power of two from 4096 up", options.page_size));
  }
  MachineSettings settings{.variables = options.root.empty() ? Variables::of_this_process() : Variables(),
                           .cpu_level = options.cpu,
                           .page_size = options.page_size,
                           .is_elsewhere = !options.root.empty()};
  for (const std::string& setting : options.variables) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos || equals == 0)
      throw UsageError(format("--env {}: expected NAME=VALUE", setting));
    settings.variables.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return settings;
}

std::vector<std::string> search_trees(const Options& options, const FileTree& files) {
  std::vector<std::string> trees;
  for (const std::string& typed : options.search_trees) {
    trees.push_back(files.from_user_path(typed));
    if (!files.is_directory(trees.back())) throw UsageError(format("--search {}: no such folder", typed));
  }
  return trees;
}

// A bare name that is not a file here is looked up as a shell would.
std::string find_program(const std::string& typed, const System& system) {
  std::string path = system.files.from_user_path(typed);
  if (has_slash(typed) || system.files.exists(path)) return path;
  const Variables& variables = system.settings.variables;
  for (const std::string_view folder :
       tokens(variables.is_set("PATH") ? variables.get("PATH") : "/usr/local/bin:/usr/bin:/bin", ":")) {
    if (std::string found = join_path(folder, typed); system.files.exists(found)) return found;
  }
  return path;
}

CheckSettings check_settings(const Options& options, const System& system) {
  CheckSettings settings{.host = options.host.empty() ? "" : find_program(options.host, system),
                         .earlier_openings = {},
                         .audit = options.audit,
                         .python = options.python.empty() ? "" : find_program(options.python, system)};
  for (const auto& [typed, global] : options.earlier_files) {
    const std::string path = system.files.from_user_path(has_slash(typed) ? typed : "./" + typed);
    // A bare name that is not a file here is searched for, as dlopen would.
    settings.earlier_openings.push_back(
        {has_slash(typed) || system.files.exists(path) ? path : typed, global});
  }
  return settings;
}

}  // namespace

Workspace::Workspace(const Options& options)
    : root(options.root.empty() ? nullptr : std::make_unique<RootTree>(disk, options.root)),
      system(root ? *root : disk, machine_settings(options)),
      inventory(system, search_trees(options, system.files)),
      checker(inventory, check_settings(options, system)),
      policy(options.ignored, options.fail_on == "warning" ? Severity::Warning : Severity::Error) {}

const Workspace& Workspace::open(const Options& options) {
  set_thread_count(options.threads);
  static const Workspace* const workspace = new Workspace(options);
  return *workspace;
}

}  // namespace ldwhy
