#include "cli/check_setup.hpp"

#include "cli/target_files.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kSmallestPage = 4096;

MachineSettings machine_settings(const Options& options, const TargetFiles& target) {
  if (options.page_size != 0 &&
      (options.page_size < kSmallestPage || !std::has_single_bit(options.page_size))) {
    throw UsageError(format("--page-size {}: not a power of two from 4096 up", options.page_size));
  }
  MachineSettings settings{.variables = target.is_elsewhere ? Variables() : Variables::of_this_process(),
                           .cpu_level = options.cpu,
                           .page_size = options.page_size,
                           .is_elsewhere = target.is_elsewhere};
  for (const std::string& setting : target.variables) {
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

CheckSettings check_settings(const Options& options, const TargetFiles& target, const TargetSystem& system) {
  CheckSettings settings{.host = options.host.empty() ? "" : find_program(options.host, system),
                         .earlier_openings = {},
                         .audit = options.audit,
                         .python = options.python.empty() ? "" : find_program(options.python, system),
                         .judges_package = target.package && target.package->goes_into_environment()};
  for (const auto& [typed, global] : options.earlier_files) {
    const std::string path = system.files.from_user_path(has_slash(typed) ? typed : "./" + typed);
    // A bare name that is not a file here is searched for, as dlopen would.
    settings.earlier_openings.push_back(
        {has_slash(typed) || system.files.exists(path) ? path : typed, global});
  }
  return settings;
}

}  // namespace

std::string find_program(const std::string& typed, const TargetSystem& system) {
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

CheckSetup::CheckSetup(const Options& options, const TargetFiles& target)
    : system(target.files(), machine_settings(options, target)),
      inventory(system, search_trees(options, system.files)),
      checker(inventory, check_settings(options, target, system)),
      policy(policy_of(options)) {}

const CheckSetup& CheckSetup::open(const Options& options) {
  static const CheckSetup* const setup = new CheckSetup(options, TargetFiles::of(options));
  return *setup;
}

}  // namespace ldwhy
