#include <ranges>

#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "inventory/export_index.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "support/paths.hpp"

// Finds the packages that were built for another release of one that is installed.
namespace ldwhy {
namespace {

constexpr size_t kHeadOfGeneratedCode = 512;

bool is_framework(const Package& package) { return find_framework(normalised_name(package.name)); }

bool has_skew(const Review& review, const Package& plugin, const Package& host) {
  return std::ranges::any_of(review.skews,
                             [&](const Skew& skew) { return skew.plugin == &plugin && skew.host == &host; });
}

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

// The same release, for another device or another CUDA.
std::optional<WantedRelease> other_flavour(const Review& review, const Package& plugin, const Package& host) {
  if (!is_framework(host) || !plugin.is_wheel() || !host.is_wheel()) return std::nullopt;
  const std::string own = flavour_of(review, plugin);
  const std::string theirs = own.empty() || own == "cpu" ? "" : flavour_of(review, host);
  if (theirs.empty() || theirs.starts_with(own)) return std::nullopt;
  WantedRelease wanted = one_of({std::string(public_version(host.version))});
  wanted.description = fact::releases_in(wanted.releases[0] + '+' + own);
  wanted.evidence = {fact::flavours_differ(plugin, own, host, theirs)};
  wanted.flavour = own;
  return wanted;
}

// The package that has a library is installed, in a release that has it under another soname.
std::optional<Skew> other_soname(const Review& review, Finding& finding, const Package* plugin) {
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

void add_skew(Review& review, const Package* plugin, const Package& host, WantedRelease wanted,
              Severity severity, const std::string& path = "") {
  Finding& finding = review.add(plugin, Cause::VersionSkew, {}, severity, path);
  review.skews.push_back({&finding, plugin, &host, std::move(wanted)});
}

void find_builds_for_old_numpy(Review& review) {
  const Package* host = review.installed.find(kNumpyOne.host);
  if (!host || satisfies(host->version, kNumpyOne.specifier)) return;
  const auto consider = [&](const std::string& path, const Package* owner, Target& target) {
    const Binary* binary = review.system.open(path).or_empty();
    if (!binary || owner == host || (owner && has_skew(review, *owner, *host)) ||
        !has_import(*binary, [](const Import& symbol) { return symbol.name == kNumpyOne.symbol; }))
      return;
    const std::string_view constants = binary->section(".rodata");
    if (!contains(constants, kNumpyOne.present) || contains(constants, kNumpyOne.absent)) return;
    const std::string specifier(kNumpyOne.specifier);
    add_skew(review, owner, *host,
             {.specifier = specifier,
              .description = fact::releases_in(specifier),
              .evidence = {fact::looks_for_old_core(path, host->name)}},
             Severity::Error, path);
    review.added.back().path = target.path;
  };
  for (const Part& part : review.parts) consider(part.path, part.owner, *part.target);
  for (Target* target : review.named) {
    const std::string path = review.files.from_user_path(target->path);
    consider(path, review.owner_of(path), *target);
  }
}

// A library that is missing stops the loader before it comes to the symbols of the host.
void find_masked_skews(Review& review) {
  for (const Part& part : review.parts) {
    if (!has(part.target->findings, Lacking::Library, &Finding::lacking) || is_framework(*part.owner))
      continue;
    const Binary* binary = review.system.open(part.path).or_empty();
    const auto built =
        split_at_release(base_name(part.path)).second.empty() ? history_of(binary) : std::nullopt;
    const Package* host = built ? review.installed.find(built->host) : nullptr;
    if (!host || has_skew(review, *part.owner, *host) ||
        has(built->releases, release_numbers(host->version)) ||
        !has(recorded_releases(built->host), public_version(host->version)))
      continue;
    if (auto wanted = wanted_release(review, part.owner, *host, part.path))
      add_skew(review, part.owner, *host, std::move(*wanted), Severity::Error);
  }
}

// The innermost frame outside the host is the one that the message is about.
void believe_message(Review& review) {
  const FailedImportClues& clues = *review.scope.clues;
  const Package* host = clues.host.empty() ? nullptr : review.installed.find(clues.host);
  if (!host || satisfies(host->version, clues.specifier) || has(review.skews, host, &Skew::host)) return;
  for (const std::string& frame : clues.frames | std::views::reverse) {
    const Package* plugin = review.owner_of(frame);
    if (plugin == host || matches_any_glob("*/importlib/* */ctypes/*", frame)) continue;
    const auto text = review.files.read_head(frame, kHeadOfGeneratedCode).or_empty();
    // Of the user's own files, only generated code is tied to a release.
    if (!plugin && !contains(lowercase(text), "generated")) return;
    const std::string_view stated = runtime_stated_in(text);
    const std::string specifier =
        clues.specifier.starts_with('>') && !stated.empty() ? ">=" + std::string(stated) : clues.specifier;
    return add_skew(review, plugin, *host,
                    {.specifier = specifier,
                     .description = fact::releases_in(specifier),
                     .evidence = {fact::message_shows(host->name, specifier, frame)}},
                    Severity::Error, frame);
  }
}

void check_against(Review& review, const Package& plugin, const Package& host) {
  const bool is_linked =
      is_framework(host) && std::ranges::any_of(review.parts, [&](const Part& part) {
        const Binary* binary = part.owner == &plugin ? review.system.open(part.path).or_empty() : nullptr;
        return binary && std::ranges::any_of(binary->needs(), [&](std::string_view need) {
                 return brings_library(host.is_wheel(), host.name, need) && !cuda_release_of(need);
               });
      });
  std::optional<WantedRelease> wanted = wanted_release(review, &plugin, host, "");
  // A set of builds that no import needs is an optional part.
  if (wanted && !wanted->is_declared && (!is_linked || !build_sets_of(review, plugin).empty()))
    wanted.reset();
  bool is_incompatible =
      wanted && is_linked && std::ranges::none_of(wanted->releases, [&](const std::string& release) {
        return release_numbers(release, 2) == release_numbers(host.version, 2);
      });
  if (!wanted && is_linked) {
    wanted = other_flavour(review, plugin, host);
    // Within one major release of CUDA, as cu12, the libraries are compatible.
    is_incompatible = wanted && flavour_of(review, host).substr(0, 4) != wanted->flavour.substr(0, 4);
  }
  if (!wanted || review.is_superseded(plugin)) return;
  const std::string name = normalised_name(host.name);
  is_incompatible |=
      wanted->is_declared && (enforces_pin(normalised_name(plugin.name), name) ||
                              (name == kNumpyOne.host && !satisfies(host.version, kNumpyOne.specifier) &&
                               satisfies(newest_admitted(wanted->specifier), kNumpyOne.specifier) &&
                               !newest_admitted(wanted->specifier).empty()));
  add_skew(review, &plugin, host, std::move(*wanted),
           is_incompatible || review.is_suspect(plugin) ? Severity::Error : Severity::Warning);
  review.skews.back().finding->confidence = Confidence::Likely;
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
        if (!wanted) continue;
        review.skews.push_back({&finding, plugin, host, std::move(*wanted)});
        break;
      }
      if (finding.lacking != Lacking::Library || finding.cause == Cause::SearchPath ||
          review.is_explained(finding))
        continue;
      if (auto skew = other_soname(review, finding, plugin)) review.skews.push_back(std::move(*skew));
    }
  }
}

void find_builds_for_other_releases(Review& review) {
  for (const Package* package : review.examined) {
    for (const BuildSet& set : build_sets_of(review, *package)) {
      const auto wanted = wanted_release(review, package, *set.host, "");
      if (!wanted || !set.fitting_path().empty()) continue;
      const PackageSource& source = review.source_of(*package);
      const Usage usage = source.usage_of_prefix(set.prefix);
      if (usage.kind != Usage::Kind::OnImport && has_skew(review, *package, *set.host)) continue;
      add_skew(review, package, *set.host, *wanted,
               usage.kind != Usage::Kind::OnRequest || review.is_suspect(*package) ? Severity::Error
                                                                                   : Severity::Warning,
               set.folder);
      for (const std::string& importer : usage.importers)
        add_broken_import(review, *review.skews.back().finding, importer);
    }
  }
  find_masked_skews(review);
  find_builds_for_old_numpy(review);
  if (review.scope.clues) believe_message(review);
}

void find_forced_packages(Review& review) {
  std::vector<const Package*> hosts;
  for (const Finding* finding : unmet_needs(review)) {
    if (is_error(*finding)) add_once(hosts, &review.host_of(*review.installed.same_as(finding->package)));
  }
  for (const Package* host : hosts) {
    for (const Package* other : review.installed.all()) {
      if (&review.host_of(*other) == host ||
          satisfies(host->version, review.installed.asked_of(*other, *host)) ||
          review.installed.libraries_of(*other).empty() || has_skew(review, *other, *host))
        continue;
      if (auto wanted = wanted_release(review, other, *host, ""))
        add_skew(review, other, *host, std::move(*wanted), Severity::Error);
    }
  }
}

std::vector<Finding*> unmet_needs(Review& review) {
  std::vector<Finding*> findings;
  for (const Skew& skew : review.skews) {
    if (skew.plugin && skew.wanted.is_declared && !is_framework(*skew.host)) findings.push_back(skew.finding);
  }
  std::vector<Target*> targets = review.targets;
  for (Target& target : review.added) targets.push_back(&target);
  for (Target* target : targets) {
    for (Finding& finding : target->findings) {
      if (finding.message.is(fact::requirements_are_absent)) findings.push_back(&finding);
    }
  }
  std::erase_if(findings,
                [&](const Finding* finding) { return !review.installed.same_as(finding->package); });
  return findings;
}

void find_unmet_pins(Review& review) {
  const Package* newcomer = review.installed.same_as(review.scope.newcomer);
  for (const Package* package : review.examined) {
    const bool counts = !review.installed.libraries_of(*package).empty() || review.is_suspect(*package) ||
                        enforces_pin(normalised_name(package->name), "");
    if (!counts && !newcomer) continue;
    std::vector<const Package*> hosts;
    for (const Requirement& requirement : review.installed.requirements_of(*package)) {
      const Package* other = review.installed.find(requirement.name);
      // conda's numbers for a package are not always PyPI's.
      if (other && package->is_conda() && other->is_wheel() && review.installed.libraries_of(*other).empty())
        continue;
      if (other && (counts || other == newcomer) &&
          (is_framework(*other) || !satisfies(other->version, requirement.specifier)))
        add_once(hosts, &review.host_of(*other));
    }
    // Plugins of a framework often do not require it, since its flavour is the user's to choose.
    for (const Package* other :
         counts&& has(package->version, '+') ? review.installed.all() : std::vector<const Package*>()) {
      if (is_framework(*other)) add_once(hosts, &review.host_of(*other));
    }
    for (const Package* host : hosts) {
      if (host != &review.host_of(*package) && !has_skew(review, *package, *host))
        check_against(review, *package, *host);
    }
  }
}

}  // namespace ldwhy
