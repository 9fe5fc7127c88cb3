#include "diagnose/packages/dispute.hpp"

#include "diagnose/installing.hpp"
#include "findings/facts/advice.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The cpu_generic of cpu_generic_py310ha4c588e_0, and the cuda of cuda120_h2aa5df7_301.
std::string conda_flavour_of(const Package& package) {
  Strings words;
  for (const std::string_view word : tokens(conda_build_of(package), "_")) {
    if (word.starts_with("cuda") && words.empty()) return "cuda";
    if (!std::ranges::all_of(word, is_lower)) break;
    words.emplace_back(word);
  }
  return join(words, "_");
}

Fact message_of(const Dispute& dispute) {
  const Package& host = dispute.host;
  const Skew& first = *dispute.skews[0];
  if (dispute.skews.size() == 1 && first.wanted.is_declared && !is_error(*first.finding) &&
      first.finding->lacking == Lacking::Nothing && first.plugin)
    return fact::pin_is_unmet(
        *first.plugin, requirement_text(host.name, dispute.review.installed.asked_of(*first.plugin, host)),
        host);
  Facts plugins;
  Fact common;
  Fact releases = first.wanted.description;
  for (const Skew* skew : dispute.skews) {
    plugins.push_back(fact::product({skew->finding->object, skew->plugin ? Owner(*skew->plugin) : Owner()}));
    const Strings& own = skew->wanted.releases;
    const auto suits_all = [&](const std::string& release) {
      return std::ranges::all_of(dispute.skews,
                                 [&](const Skew* other) { return other->wanted.admits(release); });
    };
    if (!own.empty() && std::ranges::all_of(own, suits_all)) common = skew->wanted.description;
    if (skew->wanted.description != releases) releases = {};
  }
  const bool is_of_flavour = first.wanted.admits(host.version) && !has(host.version, '+');
  return fact::built_for_release(plugins, host.name, releases ? releases : common, host,
                                 is_of_flavour ? flavour_of(dispute.review, host) : "");
}

// The plugins are conda's, and so was their host.
std::optional<Remedy> restore_conda_host(const Dispute& dispute) {
  const auto packages = dispute.conda_hosts();
  const auto is_suited = [&](const Skew* skew) {
    return skew->plugin && skew->plugin->is_conda() && skew->wanted.admits(packages[0]->version);
  };
  if (!dispute.host.is_wheel() || packages.empty() || !std::ranges::all_of(dispute.skews, is_suited))
    return std::nullopt;
  Strings words{"--force-reinstall"};
  for (const Package* package : packages) words.push_back(exact_conda_spec(*package));
  const TargetSystem& system = dispute.review.system;
  return remedy::restore_conda_host(*packages[0])
      .run(format("{} && {}", PackageTool(system, dispute.host).uninstall({dispute.host.name}),
                  PackageTool(system, *packages[0]).install(words)));
}

// Changing the plugins disturbs less, but comes first only if it is as likely to work.
Remedies remedies_for(const Dispute& dispute) {
  if (const auto restoration = restore_conda_host(dispute)) return {*restoration};
  std::array cures{change_plugins(dispute), change_host(dispute)};
  if (cures[1].merit > cures[0].merit) std::swap(cures[0], cures[1]);
  Remedies remedies;
  for (const Cure& cure : cures) {
    if (cure.merit != Cure::kImpossible) remedies.push_back(cure.remedy);
  }
  return remedies;
}

void rewrite(const Skew& skew, const Facts& evidence, const Remedies& remedies) {
  Finding& finding = *skew.finding;
  const bool is_of_symbols = finding.cause == Cause::VersionSkew || finding.cause == Cause::CxxAbi;
  // What was said of another cause would mislead, and whoever installed a file does not build it.
  if (!is_of_symbols) finding.evidence.clear();
  std::erase_if(finding.remedies, [&](const Remedy& old) {
    return skew.plugin || !is_of_symbols || old.kind() != RemedyKind::Rebuild;
  });
  const bool is_generated = finding.object.ends_with(".py");
  const bool lacks_own_cure = !skew.plugin && finding.remedies.empty();
  if (lacks_own_cure && !is_generated)
    finding.add(remedy::make_again(finding.object, skew.host->name, false));
  append(finding.remedies, remedies);
  if (lacks_own_cure && is_generated) finding.add(remedy::make_again(finding.object, skew.host->name, true));
  finding.evidence.insert(finding.evidence.begin(), evidence.begin(), evidence.end());
  if (finding.lacking != Lacking::Nothing) finding.confidence = Confidence::Proven;
  finding.cause = Cause::VersionSkew;
  finding.is_of_packages = true;
  finding.edits.clear();
}

// What a host that is to be replaced lacks for itself no longer matters.
void take_in_unmet_needs(Review& review, const Skew& skew) {
  for (Finding* finding : unmet_needs(review)) {
    if (&review.host_of(*review.installed.same_as(finding->package)) != skew.host) continue;
    const Finding& lead = *skew.finding;
    finding->evidence = lead.evidence;
    finding->add(fact::stated(finding->message));
    finding->cause = lead.cause;
    finding->message = lead.message;
    finding->remedies = lead.remedies;
    finding->root = lead.root;
  }
}

}  // namespace

Dispute::Dispute(const Review& of, const Package& installed_host, const std::vector<const Skew*>& all)
    : review(of),
      host(installed_host),
      framework(find_framework(normalised_name(host.name))),
      host_name(framework ? std::string(framework->name) : normalised_name(host.name)),
      flavour(flavour_in(local_version(host.version))) {
  for (const Skew* skew : all) {
    const auto is_same = [&](const Skew* other) {
      return other->plugin == skew->plugin &&
             (skew->plugin || other->finding->object == skew->finding->object);
    };
    if (std::ranges::none_of(skews, is_same)) skews.push_back(skew);
  }
}

Strings Dispute::plugin_names() const {
  Strings names;
  for (const Skew* skew : skews)
    names.emplace_back(skew->plugin ? skew->plugin->name : base_name(skew->finding->object));
  return names;
}

std::vector<const Package*> Dispute::conda_hosts() const {
  std::vector<const Package*> packages;
  for (const std::string_view name : tokens(framework ? framework->names : std::string_view(host.name))) {
    if (const Package* package = review.installed.find_conda(name)) packages.push_back(package);
  }
  return packages;
}

Strings Dispute::conda_requirements(const std::string& specifier) const {
  Strings words;
  for (const Package* package : conda_hosts()) {
    const std::string build = framework ? conda_flavour_of(*package) : "";
    words.push_back(build.empty() ? requirement_text(package->name, specifier)
                                  : format("{} {} {}*", package->name, specifier, build));
  }
  return words;
}

std::vector<const Package*> Dispute::those_pinning(const Package& package, std::string_view release) const {
  std::vector<const Package*> others;
  for (const Package* other : review.installed.all()) {
    const std::string pin =
        other == &package || !other->is_wheel() ? "" : review.installed.asked_of(*other, package);
    if (release.empty() ? !newest_admitted(pin).empty() : !satisfies(release, pin)) others.push_back(other);
  }
  return others;
}

void add_wheel(Strings& words, const std::string& name, std::string_view specifier,
               const std::string& flavour) {
  const MakersIndex index = makers_index(name, "", flavour);
  const bool has_index = !index.options.empty() && !index.is_for_one_release;
  words.push_back(format("{}{}{}", name, specifier,
                         has_index && !pinned_version(specifier).empty() ? '+' + flavour : ""));
  if (has_index && !has(words, index.options.back())) append(words, index.options);
}

void cure_skews(Review& review) {
  std::vector<const Skew*> displaced;
  std::map<std::pair<const Package*, bool>, std::vector<const Skew*>> by_host;
  for (const Skew& skew : review.skews) {
    // Whether a plugin's other files fail or not, it is one fault.
    const bool is_grave = std::ranges::any_of(review.skews, [&](const Skew& other) {
      return other.host == skew.host && other.plugin == skew.plugin && is_error(*other.finding);
    });
    by_host[{skew.host, is_grave}].push_back(&skew);
  }
  for (const auto& [key, skews] : by_host) {
    const Dispute dispute(review, *key.first, skews);
    const Remedies remedies = remedies_for(dispute);
    const Fact message = message_of(dispute);
    Facts evidence;
    for (const Skew* skew : dispute.skews) append(evidence, skew->wanted.evidence);
    for (const Skew* skew : skews) {
      rewrite(*skew, evidence, remedies);
      skew->finding->message = message;
      skew->finding->root =
          dispute.host.manifest + (key.second || skew->finding->lacking != Lacking::Nothing ? "" : " pin");
    }
    const auto first_error =
        std::ranges::find_if(skews, [](const Skew* skew) { return is_error(*skew->finding); });
    if (first_error != skews.end() && !remedies[0].advice.is(remedy::keep_host))
      displaced.push_back(*first_error);
  }
  for (const Skew* skew : displaced) take_in_unmet_needs(review, *skew);
}

}  // namespace ldwhy
