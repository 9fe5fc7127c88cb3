#include "cli/workspace.hpp"

#include "cli/site.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kSmallestPage = 4096;

MachineSettings machine_settings(const Options& options, const Site& site) {
  if (options.page_size != 0 &&
      (options.page_size < kSmallestPage || !std::has_single_bit(options.page_size))) {
    throw UsageError(format("--page-size {}: not a power of two from 4096 up", options.page_size));
  }
  MachineSettings settings{.variables = site.is_elsewhere ? Variables() : Variables::of_this_process(),
                           .cpu_level = options.cpu,
                           .page_size = options.page_size,
                           .is_elsewhere = site.is_elsewhere};
  for (const std::string& setting : site.variables) {
    const size_t equals = setting.find('=');
    if (equals != std::string::npos)
      settings.variables.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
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

CheckSettings check_settings(const Options& options, const Site& site, const System& system) {
  CheckSettings settings{.host = options.host.empty() ? "" : find_program(options.host, system),
                         .earlier_openings = {},
                         .audit = options.audit,
                         .python = options.python.empty() ? "" : find_program(options.python, system),
                         .judges_package = site.package && site.package->goes_into_environment()};
  for (const auto& [typed, global] : options.earlier_files) {
    const std::string path = system.files.from_user_path(has_slash(typed) ? typed : "./" + typed);
    // A bare name that is not a file here is searched for, as dlopen would.
    settings.earlier_openings.push_back(
        {has_slash(typed) || system.files.exists(path) ? path : typed, global});
  }
  return settings;
}

}  // namespace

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

Policy policy_of(const Options& options) {
  return {options.ignored, options.fail_on == "warning" ? Severity::Warning : Severity::Error};
}

Workspace::Workspace(const Options& options, const Site& site)
    : system(site.files(), machine_settings(options, site)),
      inventory(system, search_trees(options, system.files)),
      checker(inventory, check_settings(options, site, system)),
      policy(policy_of(options)) {}

const Workspace& Workspace::open(const Options& options) {
  static const Workspace* const workspace = new Workspace(options, Site::of(options));
  return *workspace;
}

}  // namespace ldwhy
