#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "support/paths.hpp"

// Traces a failed load to the release of an installed package.
namespace ldwhy {
namespace {

// Those whose release may be what the finding comes down to, the likeliest first.
std::vector<const Package*> hosts_behind(const Review& review, const Finding& finding,
                                         const Package* plugin) {
  std::vector<const Package*> hosts;
  const auto add = [&](const Package* package) {
    if (package && plugin != package && plugin != &review.host_of(*package))
      add_once(hosts, &review.host_of(*package));
  };
  const bool is_of_provider = finding.cause != Cause::Underlinked && finding.cause != Cause::SearchPath;
  for (const std::string& provider : is_of_provider ? finding.providers : Strings())
    add(review.owner_of(provider));
  if (!plugin || finding.cause == Cause::SearchPath) return hosts;
  for (const BuildSet& set :
       finding.missing.empty() ? std::vector<BuildSet>() : build_sets_of(review, *plugin)) {
    if (base_name(finding.missing).starts_with(set.prefix)) add(set.host);
  }
  for (const Requirement& requirement : review.installed.requirements_of(*plugin)) {
    const Package* other = review.installed.find(requirement.name);
    if (!other || satisfies(other->version, requirement.specifier)) continue;
    const auto is_variant = [&](const std::string& path) {
      return library_stem(path) == library_stem(finding.missing);
    };
    if (finding.lacking == Lacking::Library
            ? brings_library(other->is_wheel(), other->name, finding.missing) ||
                  std::ranges::any_of(review.installed.libraries_of(*other), is_variant)
            : review.needs_library_of(review.object_of(finding), *other))
      add(other);
  }
  return hosts;
}

// A framework pins the libraries that it brings together, and those pin nothing of each other.
const Package* pinning_both(const Review& review, const Package& user, const Package& host) {
  const auto& all = review.installed.all();
  const auto found = std::ranges::find_if(all, [&](const Package* package) {
    return !satisfies(host.version, review.installed.asked_of(*package, host)) &&
           has(review.installed.with_requirements(*package), &user);
  });
  return found == all.end() ? nullptr : *found;
}

// The package that has a library is installed, in a release that has it under another soname.
std::optional<Skew> other_soname(const Review& review, Finding& finding, const Package* plugin) {
  if (is_dll_name(finding.missing) || !has_known_package(finding.missing)) return std::nullopt;
  const std::string of_conda =
      conda_package_with(finding.missing, cuda_release_used_by(review.object_of(finding)));
  for (const Package* package : review.installed.all()) {
    const std::string name = normalised_name(package->name);
    const std::string source =
        package->is_conda() ? of_conda : wheel_with(finding.missing, cuda_release_in(name));
    const std::string specifier = source.substr(name_in(source).size());
    if (name_in(source) != name || package == plugin || satisfies(package->version, specifier)) continue;
    return Skew{&finding,
                plugin,
                package,
                {.specifier = specifier,
                 .description = fact::releases_in(specifier),
                 .evidence = {fact::comes_with(finding.missing, source)},
                 .is_declared = true}};
  }
  return std::nullopt;
}

}  // namespace

void blame_releases(Review& review) {
  constexpr std::array kOfReleases{
      Cause::VersionSkew, Cause::CxxAbi,      Cause::WrongCopy,   Cause::OtherVariant, Cause::NotInstalled,
      Cause::NotExported, Cause::Underlinked, Cause::Unexplained, Cause::NeverDefined, Cause::MissingRtti};
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      if (finding.severity == Severity::Note || finding.is_optional || finding.lacking == Lacking::Nothing ||
          !has(kOfReleases, finding.cause) || review.is_explained(finding))
        continue;
      const std::string object = review.files.from_user_path(finding.object);
      const Package* plugin = review.files.exists(object) ? review.owner_of(object) : nullptr;
      std::vector<const Package*> hosts = hosts_behind(review, finding, plugin);
      const auto built =
          finding.lacking == Lacking::Library ? history_of(review.object_of(finding)) : std::nullopt;
      if (const Package* host = built ? review.installed.find(built->host) : nullptr;
          host && host != plugin && brings_library(true, built->host, finding.missing))
        add_once(hosts, host);
      for (const Package* host : hosts) {
        // Only a pin ties a host to what its own symbols do not show.
        const bool is_shown = finding.cause == Cause::VersionSkew || finding.cause == Cause::CxxAbi;
        auto wanted = wanted_release(review, plugin, *host, is_shown ? object : "");
        if (!wanted && plugin && finding.lacking == Lacking::Library)
          wanted = other_flavour(review, *plugin, *host);
        const Package* asker = wanted || !plugin ? plugin : pinning_both(review, *plugin, *host);
        if (asker != plugin && asker) wanted = wanted_release(review, asker, *host, "");
        if (!wanted) continue;
        review.skews.push_back({&finding, asker, host, std::move(*wanted)});
        break;
      }
      if (finding.lacking != Lacking::Library || finding.cause == Cause::SearchPath ||
          review.is_explained(finding))
        continue;
      if (auto skew = other_soname(review, finding, plugin)) review.skews.push_back(std::move(*skew));
    }
  }
}

}  // namespace ldwhy
