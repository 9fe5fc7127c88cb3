#include <ranges>

#include "diagnose/packages/passes.hpp"
#include "inventory/export_index.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "support/paths.hpp"

// Finds the packages that were built for another release of one that is installed, where no load shows it.
namespace ldwhy {
namespace {

constexpr size_t kHeadOfGeneratedCode = 512;

bool is_framework(const Package& package) { return find_framework(normalised_name(package.name)); }

bool has_skew(const Review& review, const Package& plugin, const Package& host) {
  return std::ranges::any_of(review.skews,
                             [&](const Skew& skew) { return skew.plugin == &plugin && skew.host == &host; });
}

void add_skew(Review& review, const Package* plugin, const Package& host, WantedRelease wanted,
              Severity severity, const std::string& path = "") {
  Finding& finding = review.add(plugin, Cause::VersionSkew, {}, severity, path);
  review.skews.push_back({&finding, plugin, &host, std::move(wanted)});
}

// Null unless NumPy 2 is installed.
const Package* new_numpy(const Review& review) {
  const Package* host = review.installed.find(kNumpyOne.host);
  return host && !satisfies(host->version, kNumpyOne.specifier) ? host : nullptr;
}

bool bears(const Binary& binary, const BuildMark& mark) {
  if (!imports_any(binary, {mark.symbol})) return false;
  const std::string_view constants = binary.section(binary.is_for_windows() ? ".rdata" : ".rodata");
  return contains(constants, mark.present) && !contains(constants, mark.absent);
}

void check_for_old_numpy(Review& review, const std::string& path, const Package* owner) {
  const Package* host = new_numpy(review);
  const Binary* binary = review.system.open(path).or_empty();
  if (!binary || owner == host || (owner && has_skew(review, *owner, *host)) ||
      (!bears(*binary, kNumpyOne) && !bears(*binary, kNumpyOneByCython)))
    return;
  const std::string specifier(kNumpyOne.specifier);
  add_skew(review, owner, *host,
           {.specifier = specifier,
            .description = fact::releases_in(specifier),
            .evidence = {fact::looks_for_old_core(path, host->name)}},
           Severity::Error, path);
}

void find_builds_for_old_numpy(Review& review) {
  if (!new_numpy(review)) return;
  const auto check = [&](const std::string& path, const Package* owner, const Target& target) {
    const size_t count = review.added.size();
    check_for_old_numpy(review, path, owner);
    if (review.added.size() > count) review.added.back().path = target.path;
  };
  for (const Part& part : review.parts) check(part.path, part.owner, *part.target);
  for (const Target* target : review.named) {
    const std::string path = review.files.from_user_path(target->path);
    check(path, review.owner_of(path), *target);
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
      is_framework(host) &&
      std::ranges::any_of(review.installed.libraries_of(plugin), [&](const std::string& path) {
        const Binary* binary = review.system.open(path).or_empty();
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
  const std::string newest = newest_admitted(wanted->specifier);
  const bool rules_out_new_numpy =
      &host == new_numpy(review) && !newest.empty() && satisfies(newest, kNumpyOne.specifier);
  is_incompatible |= wanted->is_declared && (rules_out_new_numpy || enforces_pin(normalised_name(plugin.name),
                                                                                 normalised_name(host.name)));
  add_skew(review, &plugin, host, std::move(*wanted),
           is_incompatible || review.is_suspect(plugin) ? Severity::Error : Severity::Warning);
  review.skews.back().finding->confidence = Confidence::Likely;
}

}  // namespace

void find_builds_for_other_releases(Review& review) {
  for (const Package* package : review.examined) {
    for (const BuildSet& set : build_sets_of(review, *package)) {
      if (!set.fitting_path().empty()) continue;
      const auto wanted = wanted_release(review, package, *set.host, "");
      if (!wanted) continue;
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

void find_fellow_plugins(Review& review) {
  std::vector<const Package*> hosts;
  for (const Skew& skew : review.skews) {
    if (is_error(*skew.finding) && (is_framework(*skew.host) || skew.host == new_numpy(review)))
      add_once(hosts, skew.host);
  }
  const size_t asked_about = review.added.size();
  for (const Package* host : hosts) {
    for (const Package* other : review.installed.all()) {
      if (has(review.examined, other) || &review.host_of(*other) == host) continue;
      for (const std::string& path : is_framework(*host) ? Strings() : review.installed.libraries_of(*other))
        check_for_old_numpy(review, path, other);
      if (!has_skew(review, *other, *host) && !review.installed.libraries_of(*other).empty())
        check_against(review, *other, *host);
    }
  }
  // They only complete the command.
  for (size_t i = asked_about; i < review.added.size(); ++i) review.added[i].path.clear();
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
