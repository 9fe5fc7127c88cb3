#include "diagnose/installing.hpp"
#include "diagnose/packages/dispute.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_releases.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The cure that keeps the host.
namespace ldwhy {
namespace {

using enum Cure::Merit;

// How one plugin is changed: by words for a command that all share, or by a command of its own.
struct Change {
  Cure::Merit merit = kImpossible;
  Strings words{};
  std::string command{};
  std::string release{};  // Where it is known.
  bool searches = false;
};

bool can_compile(const Review& review, const Package& plugin) {
  const auto is_there = [&](const char* program) {
    const auto exists = [&](const std::string& path) { return review.files.exists(path); };
    return !find_in_folders(tokens(review.system.settings.variables.get("PATH"), ":"), program, exists)
                .empty();
  };
  const auto has_kernels = [&](const std::string& path) {
    return cuda_release_used_by(review.system.open(path).or_empty()) != 0;
  };
  return !review.installed.python.is_windows && is_there("c++") &&
         (is_there("nvcc") || std::ranges::none_of(review.installed.libraries_of(plugin), has_kernels));
}

// The same release, built for the installed host: from its makers' page, or from the source that it came
// from.
std::optional<Change> other_build(const Dispute& dispute, const Package& plugin) {
  const Review& review = dispute.review;
  const std::string name = normalised_name(plugin.name);
  const PackageTool tool(review.system, plugin);
  const MakersIndex index =
      makers_index(name, release_numbers(dispute.host.version, 2), flavour_of(review, dispute.host));
  if (has(plugin.version, '+')) {
    if (!index.is_for_one_release) return std::nullopt;
    Strings words{"--force-reinstall", "--no-deps", "--only-binary", name, name};
    append(words, index.options);
    return Change{.merit = kSure, .command = tool.install(words)};
  }
  const Strings words = words_to_build_again(review, plugin);
  if (words.empty()) return std::nullopt;
  return Change{.merit = can_compile(review, plugin) ? kSure : kSearches, .command = tool.install(words)};
}

// The installer is left to find a release whose own pins admit the host.
Change search_for(const Dispute& dispute, const Skew& skew) {
  const Package& plugin = *skew.plugin;
  const WantedRelease& wanted = skew.wanted;
  const std::string name = normalised_name(plugin.name);
  // Nobody changes a framework to suit one of its own dependencies.
  if (!dispute.framework && wanted.is_declared && find_framework(name)) return {};
  const bool is_too_new =
      wanted.releases.empty()
          ? newest_admitted(wanted.specifier).empty() ||
                compare_versions(newest_admitted(wanted.specifier), dispute.host.version) > 0
          : compare_versions(wanted.releases[0], dispute.host.version) > 0;
  // A host that has dropped an old interface was followed by nearly all its users.
  const bool was_followed = !wanted.is_declared && wanted.specifier.starts_with('<') && !find_framework(name);
  Change change{.merit = was_followed ? kSure : kSearches, .searches = true};
  // conda has several builds of one release.
  change.words = {plugin.is_conda() && !was_followed ? plugin.name
                                                     : format("{}{}{}", plugin.name, is_too_new ? '<' : '>',
                                                              public_version(plugin.version))};
  if (plugin.is_wheel()) append(change.words, {"--only-binary", name});
  return change;
}

Change change_of(const Dispute& dispute, const Skew& skew) {
  const Package& plugin = *skew.plugin;
  if (plugin.is_conda()) return search_for(dispute, skew);
  const std::string name = normalised_name(plugin.name);
  const std::string host_release = release_numbers(dispute.host.version);
  const bool is_of_flavour = skew.wanted.admits(dispute.host.version);
  const MakersIndex index = makers_index(name, "", "cpu");
  Change known{.merit = kSure,
               .release = std::string(plugin_release_for(name, dispute.host_name, host_release))};
  if (is_of_flavour)
    known.release = index.options.empty() || index.is_for_one_release ? "" : public_version(plugin.version);
  if (!known.release.empty() && (is_of_flavour || known.release != public_version(plugin.version))) {
    add_wheel(known.words, name, "==" + known.release,
              is_of_flavour ? flavour_of(dispute.review, dispute.host) : dispute.flavour);
    return known;
  }
  // Its own pins would still stand.
  if (skew.wanted.is_declared && !installed_from(dispute.review.files, plugin).empty()) return {};
  if (const auto build = dispute.framework || is_absolute(installed_from(dispute.review.files, plugin))
                             ? other_build(dispute, plugin)
                             : std::nullopt)
    return *build;
  return is_of_flavour || knows_plugin_releases(name, dispute.host_name, host_release)
             ? Change()
             : search_for(dispute, skew);
}

}  // namespace

Strings words_to_build_again(const Review& review, const Package& plugin) {
  const std::string name = normalised_name(plugin.name);
  const std::string origin = installed_from(review.files, plugin);
  const auto tags = review.files.read(join_path(directory_of(plugin.manifest), "WHEEL")).or_empty();
  // PyPI refuses this tag, but some makers leave it inside the wheels that they publish there.
  const bool is_from_source = origin.empty() ? contains(tags.bytes, "-linux_") && !is_tabulated_plugin(name)
                                             : !origin.ends_with(".whl");
  if (!is_from_source || (is_absolute(origin) && !review.files.exists(origin))) return {};
  Strings words{"--force-reinstall", "--no-deps", "--no-cache-dir", "--no-build-isolation"};
  if (is_editable(review.files, plugin)) words.emplace_back("-e");
  append(words,
         origin.empty() ? Strings{"--no-binary", name, name + "==" + plugin.version} : Strings{origin});
  return words;
}

Cure change_plugins(const Dispute& dispute) {
  const Package& host = dispute.host;
  Cure::Merit merit = kSure;
  std::map<Package::Manager, std::pair<const Package*, Strings>> requests;
  Strings commands;
  Strings others;
  bool searches = false;
  for (const Skew* skew : dispute.skews) {
    const Change change = skew->plugin ? change_of(dispute, *skew) : Change();
    if (change.merit == kImpossible) return {};
    merit = std::min(merit, change.merit);
    searches |= change.searches;
    if (change.words.empty()) {
      commands.push_back(change.command);
      continue;
    }
    auto& [example, words] = requests[skew->plugin->manager];
    example = skew->plugin;
    append(words, change.words);
    for (const Package* other : dispute.those_pinning(*skew->plugin, change.release)) {
      if (!dispute.is_plugin(other) && other != &host) add_once(others, other->name);
    }
  }
  for (const auto& [manager, request] : requests) {
    Strings words = manager != host.manager ? Strings()
                    : host.is_conda()       ? dispute.conda_requirements("==" + host.version)
                                            : Strings{host.name + "==" + host.version};
    append(words, request.second);
    if (request.first->is_wheel()) append(words, others);
    commands.insert(commands.begin(), PackageTool(dispute.review.system, *request.first).install(words));
  }
  return {others.empty() ? merit : std::min(merit, kMovesOthers),
          remedy::keep_host(host, dispute.plugin_names(), searches, others).run(join(commands, " && "))};
}

}  // namespace ldwhy
