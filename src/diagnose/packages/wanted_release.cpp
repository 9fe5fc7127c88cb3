#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "support/paths.hpp"

// The evidence of which release of its host a package was built for.
namespace ldwhy {
namespace {

using Evidence = std::optional<WantedRelease>;

constexpr std::string_view kOfRelease = ".0123456789";
constexpr std::string_view kVersionFiles =
    "version.py _version.py __version__.py *build*info*.py *build*.json cpp_lib.json";

// The words that may stand for the host.
Strings marks_of(const Package& host) {
  const Framework* framework = find_framework(normalised_name(host.name));
  if (!framework) return {replace_all(normalised_name(host.name), "-", "_")};
  const auto marks = tokens(framework->marks);
  return {marks.begin(), marks.end()};
}

std::string_view leading_release(std::string_view text) {
  const std::string_view release = text.substr(0, text.find_first_not_of(kOfRelease));
  return release.substr(0, release.find_last_not_of('.') + 1);
}

WantedRelease exactly(const std::string& release, Fact evidence) {
  const bool is_whole = tokens(release, ".").size() > 2;
  WantedRelease wanted =
      is_whole ? one_of({release})
               : WantedRelease{.specifier = "==" + release + ".*", .description = fact::releases_in(release)};
  wanted.evidence = {std::move(evidence)};
  return wanted;
}

Evidence by_pin(const Review& review, const Package& plugin, const Package& host) {
  const std::string specifier = review.installed.asked_of(plugin, host);
  const std::string_view pinned = pinned_version(specifier);
  WantedRelease wanted =
      pinned.empty() ? WantedRelease{.specifier = specifier, .description = fact::releases_in(specifier)}
                     : one_of({std::string(public_version(pinned))});
  wanted.evidence = {fact::declares(plugin, requirement_text(host.name, specifier))};
  wanted.flavour = flavour_in(local_version(pinned));
  wanted.is_declared = true;
  return wanted;
}

// +pt20cu118, +cu12torch2.4cxx11abifalse.
Evidence by_local_version(const Review& /*review*/, const Package& plugin, const Package& host) {
  const std::string local = lowercase(local_version(plugin.version));
  for (const std::string& mark : marks_of(host)) {
    const size_t at = local.find(mark);
    std::string release(
        at == std::string::npos ? "" : leading_release(std::string_view(local).substr(at + mark.size())));
    if (release.size() < 2) continue;
    if (!has(release, '.')) release.insert(1, ".");
    WantedRelease wanted = exactly(release, fact::version_names_host(plugin, host.name, release));
    // A bare cu12 is no flavour that an index has.
    if (const std::string_view flavour = flavour_in(local); flavour.size() != 4) wanted.flavour = flavour;
    return wanted;
  }
  return std::nullopt;
}

Evidence by_file_names(const Review& review, const Package& plugin, const Package& host) {
  Strings releases;
  Strings patterns;
  for (const BuildSet& set : build_sets_of(review, plugin)) {
    if (set.host != &host || !set.fitting_path().empty()) continue;
    Strings own;
    for (const auto& entry : set.releases) {
      if (patterns.empty() || has(releases, entry.second)) add_once(own, entry.second);
    }
    if (own.empty()) continue;
    releases = std::move(own);
    patterns.push_back(set.prefix + (review.installed.python.is_windows ? "*.dll" : "*.so"));
  }
  if (releases.empty()) return std::nullopt;
  std::ranges::sort(releases,
                    [](const auto& one, const auto& other) { return compare_versions(one, other) < 0; });
  WantedRelease wanted =
      tokens(releases.back(), ".").size() > 2 ? one_of(releases) : exactly(releases.back(), {});
  wanted.evidence = {fact::has_builds_for(plugin, host.name, releases, patterns)};
  return wanted;
}

// Calls `visit` with the name and the quoted value of each line such as `name = "value"` or `"name":
// "value"`.
void for_each_constant(const Review& review, const Package& package,
                       const std::function<void(const std::string& path, std::string_view name,
                                                std::string_view value)>& visit) {
  for (const std::string& top : review.installed.tops_of(package)) {
    for (const DirectoryEntry& entry : review.system.files.entries(top).or_empty()) {
      if (!matches_any_glob(kVersionFiles, entry.name)) continue;
      const std::string path = join_path(top, entry.name);
      const auto file = review.files.read(path).or_empty();
      for (const std::string_view line : tokens(file.bytes, "\n,{")) {
        const auto words = tokens(line, " \t\r\"':=}");
        if (words.size() > 1 && is_digit(words.back()[0])) visit(path, words[0], words.back());
      }
    }
  }
}

Evidence by_constants(const Review& review, const Package& plugin, const Package& host) {
  Evidence wanted;
  const Strings marks = marks_of(host);
  for_each_constant(
      review, plugin, [&](const std::string& path, std::string_view name, std::string_view value) {
        const std::string lower = lowercase(name);
        const auto words = tokens(lower, "_");
        const auto is_mark = [&](std::string_view word) { return has(marks, word); };
        const auto is_fitting = [&](std::string_view word) {
          return is_mark(word) || matches_any_glob("version build built", word);
        };
        const std::string release(leading_release(value));
        if (wanted || !has(release, '.') || std::ranges::none_of(words, is_mark) ||
            !std::ranges::all_of(words, is_fitting))
          return;
        wanted = exactly(release, fact::constant_names_host(review.shown(path), host.name, value));
      });
  return wanted;
}

Evidence by_history(const Review& review, const Package* plugin, const Package& host,
                    const std::string& object) {
  const Framework* framework = find_framework(normalised_name(host.name));
  const Binary* binary = review.system.open(object).or_empty();
  if (!binary || !framework) return std::nullopt;
  // A package's files were built together, so each narrows the range for all.
  std::vector<const Binary*> together{binary};
  for (const std::string& path : plugin ? review.installed.libraries_of(*plugin) : Strings())
    together.push_back(review.system.open(path).or_empty());
  auto built = history_of(together);
  const File user(object, built && plugin ? Owner(*plugin) : Owner());
  if (!built) built = history_of(binary);
  if (!built || built->host != framework->name) return std::nullopt;
  const std::string newest = recorded_releases(built->host).back();
  const std::string pin = plugin ? review.installed.asked_of(*plugin, host) : "";
  Facts evidence{fact::history_shows(user, built->host, range_of(*built), false)};
  if (compare_versions(host.version, newest) > 0)
    evidence.push_back(fact::is_newer_than_history(host, newest));
  if (std::erase_if(built->releases, [&](const std::string& release) { return !satisfies(release, pin); }) >
      0)
    evidence.push_back(fact::declares(*plugin, requirement_text(host.name, pin)));
  if (built->releases.empty()) return std::nullopt;
  WantedRelease wanted = one_of(built->releases);
  wanted.evidence = std::move(evidence);
  return wanted;
}

}  // namespace

bool WantedRelease::admits(std::string_view version) const {
  if (releases.empty()) return satisfies(version, specifier);
  return std::ranges::any_of(releases, [&](const std::string& release) {
    return compare_versions(release, version) == 0 || release == release_numbers(version);
  });
}

WantedRelease one_of(const Strings& releases) {
  return {.releases = releases,
          .description =
              fact::release_range(releases[0], releases.size() > 1 ? releases.back() : "", false, false)};
}

std::string flavour_of(const Review& review, const Package& package) {
  std::string flavour(flavour_in(local_version(package.version)));
  for_each_constant(review, package, [&](const std::string&, std::string_view name, std::string_view value) {
    if (flavour.empty() && name == "__version__") flavour = flavour_in(local_version(value));
  });
  return flavour;
}

std::optional<WantedRelease> other_flavour(const Review& review, const Package& plugin, const Package& host) {
  if (!find_framework(normalised_name(host.name)) || !plugin.is_wheel() || !host.is_wheel())
    return std::nullopt;
  const std::string own = flavour_of(review, plugin);
  const std::string theirs = own.empty() || own == "cpu" ? "" : flavour_of(review, host);
  if (theirs.empty() || theirs.starts_with(own)) return std::nullopt;
  WantedRelease wanted = one_of({std::string(public_version(host.version))});
  wanted.description = fact::releases_in(wanted.releases[0] + '+' + own);
  wanted.evidence = {fact::flavours_differ(plugin, own, host, theirs)};
  wanted.flavour = own;
  return wanted;
}

std::string BuildSet::fitting_path() const {
  const auto fits = [&](const auto& entry) { return satisfies(host->version, '=' + entry.second); };
  const auto found = std::ranges::find_if(releases, fits);
  return found == releases.end() ? "" : found->first;
}

const std::vector<BuildSet>& build_sets_of(const Review& review, const Package& package) {
  return review.build_sets.get(&package, [&] {
    std::vector<BuildSet> sets;
    for (const std::string& path : review.installed.libraries_of(package)) {
      const auto [prefix, release] = split_at_release(base_name(path));
      const auto words = tokens(prefix, "_-");
      if (words.size() < 2) continue;
      const Package* host = review.installed.find(words.back());
      if (!host || host == &package || !has(marks_of(*host), words.back()) || !review.files.exists(path) ||
          !contains(path, "-packages/") || (host->is_conda() && !find_framework(host->name)))
        continue;
      const BuildSet own{host, std::string(prefix), std::string(directory_of(path))};
      auto set = std::ranges::find_if(sets, [&](const BuildSet& other) {
        return other.prefix == own.prefix && other.folder == own.folder;
      });
      if (set == sets.end()) set = sets.insert(set, own);
      set->releases.emplace(path, release);
    }
    return sets;
  });
}

std::optional<WantedRelease> wanted_release(const Review& review, const Package* plugin, const Package& host,
                                            const std::string& object) {
  // The names of its files say exactly what a pin says roughly.
  for (const auto source : {by_file_names, by_pin, by_local_version, by_constants}) {
    Evidence wanted = plugin ? source(review, *plugin, host) : std::nullopt;
    if (wanted && !wanted->admits(host.version)) return wanted;
  }
  Evidence wanted = by_history(review, plugin, host, object);
  return wanted && !wanted->admits(host.version) ? wanted : std::nullopt;
}

}  // namespace ldwhy
