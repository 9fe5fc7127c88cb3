#include "inventory/toolchain_homes.hpp"

#include "files/glob.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Of several releases, the newest comes first.
Strings folders_matching(const RememberingTree& files, std::string_view top, std::string_view glob) {
  Strings found = matching_paths(files, std::string(top), glob);
  std::erase_if(found, [&](const std::string& path) { return !files.is_directory(path); });
  std::ranges::sort(found, [](const std::string& one, const std::string& other) {
    return compare_naturally(one, other) > 0;
  });
  return found;
}

Strings homes_of(const TargetSystem& system, const LanguageToolchain& toolchain) {
  const Variables& variables = system.settings.variables;
  Strings homes;
  for (const std::string_view name : tokens(toolchain.variables)) {
    if (!variables.get(name).empty()) homes.emplace_back(variables.get(name));
  }
  const std::string program =
      find_in_folders(tokens(variables.is_set("PATH") ? variables.get("PATH") : "/usr/bin", ":"),
                      toolchain.program, [&](const std::string& path) { return system.files.exists(path); });
  if (!program.empty()) homes.emplace_back(directory_of(directory_of(system.files.canonical(program))));
  // An image seldom sets HOME.
  const std::string_view own = variables.is_set("HOME") ? variables.get("HOME") : "/root";
  for (const std::string_view glob : tokens(toolchain.homes)) {
    const bool is_own = glob.starts_with('~');
    append(homes, folders_matching(system.files, is_own ? own : "/", glob.substr(is_own ? 2 : 0)));
  }
  return homes;
}

}  // namespace

std::vector<ToolchainFolders> installations_of(const TargetSystem& system,
                                               const LanguageToolchain& toolchain) {
  std::vector<ToolchainFolders> installations;
  Strings seen;
  for (const std::string& home : homes_of(system, toolchain)) {
    const std::string real = system.files.canonical(home);
    if (has(seen, real)) continue;
    seen.push_back(real);
    ToolchainFolders folders;
    for (const std::string_view glob : tokens(toolchain.folders))
      append(folders, folders_matching(system.files, real, glob));
    if (!folders.empty()) installations.push_back(std::move(folders));
  }
  return installations;
}

}  // namespace ldwhy
