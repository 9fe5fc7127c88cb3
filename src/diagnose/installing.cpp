#include "diagnose/installing.hpp"

#include "findings/facts/libraries.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "python/package_tool.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"

namespace ldwhy {

std::optional<Remedy> from_system(const Distribution& distribution, const Strings& libraries,
                                  std::string_view machine) {
  Strings packages;
  for (const std::string& library : libraries) {
    const std::string package = system_package_for(distribution, library, machine);
    if (package.empty()) return std::nullopt;
    add_once(packages, package);
  }
  Strings words = system_install_words(distribution);
  const Remedy remedy = remedy::install_libraries(words, packages);
  append(words, packages);
  return remedy.run(shell_command(words));
}

std::optional<Remedy> from_environment(const TargetSystem& system, const Package& package, const Binary* user,
                                       const Strings& libraries) {
  const int cuda = cuda_release_used_by(user);
  const auto entries = user ? user->search_folders() : std::vector<std::string_view>();
  Strings requirements;
  bool will_be_found = true;
  for (const std::string& library : libraries) {
    const std::string source =
        package.is_conda() ? conda_package_with(library, cuda) : wheel_with(library, cuda);
    if (source.empty() || package.is_of_system()) return std::nullopt;
    add_once(requirements, source);
    const std::string folder = name_in(source).substr(0, source.rfind("-cu1"));
    will_be_found &= package.is_conda() || std::ranges::any_of(entries, [&](std::string_view entry) {
                       return leads_into_package(entry, folder);
                     });
  }
  return remedy::install_library_package(libraries, will_be_found)
      .run(PackageTool(system, package).install(requirements));
}

int cuda_release_used_by(const Binary* binary) {
  int release = 0;
  for (const std::string_view need : binary ? binary->needs() : std::vector<std::string_view>())
    release = std::max(release, cuda_release_of(need));
  return release;
}

int cuda_release_in(std::string_view wheel) {
  const size_t mark = wheel.rfind("-cu");
  return mark == std::string_view::npos ? 0
                                        : static_cast<int>(parse_number(wheel.substr(mark + 3)).value_or(0));
}

std::string requirement_text(std::string_view name, std::string_view specifier) {
  // conda's own records leave the sign out.
  return format("{}{}{}", name, !specifier.empty() && is_digit(specifier[0]) ? "=" : "", specifier);
}

}  // namespace ldwhy
