#include "diagnose/toolchain_libraries.hpp"

#include "diagnose/installing.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/toolchains.hpp"
#include "inventory/toolchain_homes.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// A shared library of the language needs the runtime shared, so only a program without one can hold it.
std::optional<Remedy> static_runtime(const Scene& scene, const LanguageToolchain& toolchain,
                                     std::string_view library) {
  const bool adds = !toolchain.static_option.empty();
  const std::string_view option = adds ? toolchain.static_option : toolchain.shared_option;
  const bool has_other_user = std::ranges::any_of(scene.present, [&](const Source& source) {
    return source.binary && source.binary != scene.user.binary && source.binary->depends_on(library) &&
           toolchain_with(source.name()) != &toolchain;
  });
  if (option.empty() || scene.is_link || has_other_user ||
      (scene.user.binary && !scene.user.binary->is_program()))
    return std::nullopt;
  return remedy::link_runtime_in(scene.user.path, adds, option, toolchain.name);
}

Facts other_builds_of(const Scene& scene, const LanguageToolchain& toolchain, std::string_view library) {
  const auto first_word = [](std::string_view name) { return name.substr(0, name.find_first_of("-.")); };
  Facts others;
  for (const ToolchainFolders& folders : installations_of(scene.inventory.system, toolchain)) {
    for (const std::string& folder : folders) {
      for (const DirectoryEntry& entry : scene.inventory.system.files.entries(folder).value) {
        if (entry.name != library && matches_any_glob(toolchain.libraries, entry.name) &&
            first_word(entry.name) == first_word(library))
          add_once(others, fact::described(scene.shown(scene.root(join_path(folder, entry.name)))));
      }
    }
  }
  return others;
}

Remedy installation(const Scene& scene, const LanguageToolchain& toolchain, std::string_view library) {
  const bool is_of_rust = toolchain.program == "rustc" && scene.user.binary;
  const std::string_view release =
      is_of_rust ? rustup_release_in(scene.user.binary->section(".comment")) : "";
  Remedy advice = remedy::install_toolchain(
      toolchain.name, release, toolchain.is_tied_to_build ? scene.user.path : std::string(), library);
  if (!release.empty())
    return advice.run(shell_command({"rustup", "toolchain", "install", std::string(release)}));
  const Distribution distribution = distribution_of(scene.files);
  if (toolchain.debian_package.empty() || distribution.installer != Distribution::Installer::Apt)
    return advice;
  Strings command = system_install_words(distribution);
  command.emplace_back(toolchain.debian_package);
  return advice.run(shell_command(command));
}

}  // namespace

std::string copy_in_toolchain(const Scene& scene, std::string_view library) {
  const LanguageToolchain* toolchain = toolchain_with(library);
  if (!toolchain) return "";
  for (const ToolchainFolders& folders : installations_of(scene.inventory.system, *toolchain)) {
    std::string copy = find_in_folders(folders, library, [&](const std::string& path) {
      return scene.nearby->could_use({&path, scene.inventory.open(path)});
    });
    if (!copy.empty()) return copy;
  }
  return "";
}

void offer_static_runtime(const Scene& scene, std::string_view library, Finding& finding) {
  const LanguageToolchain* toolchain = toolchain_with(library);
  if (!toolchain) return;
  finding.add(fact::comes_with_toolchain(library, toolchain->name, toolchain->is_tied_to_build));
  if (const auto cure = static_runtime(scene, *toolchain, library))
    finding.remedies.insert(finding.remedies.begin() + (finding.remedies.empty() ? 0 : 1), *cure);
}

void advise_getting_toolchain(const Scene& scene, std::string_view library, Finding& finding) {
  const LanguageToolchain* toolchain = toolchain_with(library);
  if (!toolchain || scene.is_link) return;
  const Facts others = other_builds_of(scene, *toolchain, library);
  const auto variables = tokens(toolchain->variables);
  finding.add(fact::comes_with_toolchain(library, toolchain->name, toolchain->is_tied_to_build));
  if (!scene.is_from_log)
    finding.add(
        fact::no_toolchain_has_it(toolchain->name, Strings(variables.begin(), variables.end()), others));

  // Only apt's packages are known to have a name. The other installers are given any.
  const bool may_be_packaged =
      !toolchain->is_tied_to_build || distribution_of(scene.files).installer == Distribution::Installer::Apt;
  std::erase_if(finding.remedies, [&](const Remedy& other) {
    return !(may_be_packaged && other.advice.is(remedy::install_libraries));
  });
  finding.add(installation(scene, *toolchain, library));
  if (const auto cure = static_runtime(scene, *toolchain, library)) finding.add(*cure);
  if (!others.empty()) finding.add(remedy::rebuild_with_toolchain_here(scene.user.path, toolchain->name));
  if (!scene.is_from_log) finding.add(remedy::name_other_tree());
}

}  // namespace ldwhy
