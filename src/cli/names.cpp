#include "cli/names.hpp"

#include "cli/setup.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::optional<PythonEnvironment> python_of(const Options& options) {
  const HostKnowledge& knowledge = CheckSetup::open(options).checker.knowledge();
  return knowledge.named_python ? knowledge.named_python : active_environment(knowledge.system);
}

}  // namespace

bool is_package_name(const Options& options, const std::string& typed) {
  const auto is_of_name = [](char c) { return is_identifier_char(c) || c == '-' || c == '.'; };
  if (typed.empty() || typed[0] == '.' || !std::ranges::all_of(typed, is_of_name) ||
      is_shared_library_name(typed))
    return false;
  const FileTree& files = TargetFiles::of(options).files();
  const std::string path = files.from_user_path(typed);
  if (files.link_status(path).error == ENOENT) return python_of(options).has_value();
  // In a checkout, the name of an installed package is also that of a folder of mere source.
  if (!files.exists(join_path(path, "__init__.py"))) return false;
  const auto python = python_of(options);
  const std::string installed =
      python ? path_of_module(files, {.site_folders = python->site_folders}, typed) : "";
  return !installed.empty() && !files.is_same_file(installed, path) &&
         CheckSetup::open(options).inventory.index(path, FolderIndex::kWholeTree)->libraries.empty();
}

PythonEnvironment python_for_names(const Options& options, const Strings& names) {
  if (auto python = python_of(options)) return *python;
  throw UsageError(
      names.empty() ? "no Python environment is active: name a file or folder to check, or see ldwhy --help"
                    : "no Python was found: name one with --python");
}

}  // namespace ldwhy
