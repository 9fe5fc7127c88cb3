#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_releases.hpp"
#include "python/versions.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The commands that bring a host and its plugins together again.
namespace ldwhy {
namespace {

std::string name_of(const Package& package) { return normalised_name(package.name); }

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

// A version that the specifier admits, as late as any: 1.999 for <2.
std::string newest_example(std::string_view specifier) {
  for (const std::string_view clause : tokens(specifier, ",")) {
    const std::string bound =
        release_numbers(clause.substr(std::min(clause.find_first_of(kDigits), clause.size())));
    if (clause.starts_with("<=")) return bound;
    if (clause.starts_with("==") || clause.starts_with("~=")) return bound + ".999";
    auto numbers = tokens(bound, ".");
    while (!numbers.empty() && numbers.back() == "0") numbers.pop_back();
    if (!clause.starts_with('<') || numbers.empty()) continue;
    Strings lower(numbers.begin(), numbers.end());
    lower.back() = std::to_string(parse_number(lower.back()).value_or(1) - 1);
    return join(lower, ".") + ".999";
  }
  return "";
}

// All that is at odds with one host.
class HostCure {
 public:
  HostCure(const Review& review, const Package& host, const std::vector<const Skew*>& skews)
      : review_(review),
        host_(host),
        framework_(find_framework(name_of(host))),
        host_name_(framework_ ? std::string(framework_->name) : name_of(host)),
        flavour_(flavour_in(local_version(host.version))) {
    for (const Skew* skew : skews) {
      const auto is_same = [&](const Skew* other) {
        return other->plugin == skew->plugin &&
               (skew->plugin || other->finding->object == skew->finding->object);
      };
      if (std::ranges::any_of(skews_, is_same)) continue;
      skews_.push_back(skew);
      plugins_.push_back(
          fact::product({skew->finding->object, skew->plugin ? Owner(*skew->plugin) : Owner()}));
    }
  }

  Fact message() const {
    const Skew& first = *skews_[0];
    if (skews_.size() == 1 && first.wanted.is_declared && first.finding->severity != Severity::Error &&
        first.finding->lacking == Lacking::Nothing)
      return fact::pin_is_unmet(
          *first.plugin, requirement_text(host_.name, review_.installed.asked_of(*first.plugin, host_)),
          host_);
    const bool agree = std::ranges::all_of(
        skews_, [&](const Skew* skew) { return skew->wanted.description == first.wanted.description; });
    const bool is_of_flavour = first.wanted.admits(host_.version) && !has(host_.version, '+');
    return fact::built_for_release(plugins_, host_.name, agree ? first.wanted.description : Fact(), host_,
                                   is_of_flavour ? flavour_of(review_, host_) : "");
  }

  Facts evidence() const {
    Facts facts;
    for (const Skew* skew : skews_) append(facts, skew->wanted.evidence);
    return facts;
  }

  // Changing the plugins disturbs less, but comes first only if it is as likely to work.
  Remedies remedies() const {
    if (const auto restoration = restore_conda_host()) return {*restoration};
    const Way keep = keep_host();
    const Way move = move_host();
    Remedies remedies;
    for (const Way& way : keep.merit >= move.merit ? std::array{keep, move} : std::array{move, keep}) {
      if (way.merit != kImpossible) remedies.push_back(way.remedy);
    }
    return remedies;
  }

 private:
  enum Merit : uint8_t { kImpossible, kBreaksOthers, kSearches, kMovesOthers, kSure };
  struct Way {
    Merit merit = kImpossible;
    Remedy remedy{};
  };

  static bool is_plain_upper_bound(const WantedRelease& wanted) {
    return !wanted.is_declared && wanted.specifier.starts_with('<');
  }

  bool is_plugin(const Package* package) const { return has(skews_, package, &Skew::plugin); }

  // A wheel with its flavour, and the index that has that.
  static void add_wheel(Strings& words, const std::string& name, std::string_view specifier,
                        const std::string& flavour) {
    const MakersIndex index = makers_index(name, "", flavour);
    const bool has_index = !index.options.empty() && !index.is_for_one_release;
    words.push_back(format("{}{}{}", name, specifier,
                           has_index && !pinned_version(specifier).empty() ? '+' + flavour : ""));
    if (has_index && !has(words, index.options.back())) append(words, index.options);
  }

  void add_conda_host(Strings& words, const std::string& specifier) const {
    for (const std::string_view name :
         tokens(framework_ ? framework_->names : std::string_view(host_.name))) {
      const Package* package = review_.installed.find_conda(name);
      if (!package) continue;
      const std::string flavour = framework_ ? conda_flavour_of(*package) : "";
      words.push_back(flavour.empty() ? requirement_text(package->name, specifier)
                                      : format("{} {} {}*", package->name, specifier, flavour));
    }
  }

  // An installer minds the pins only of the packages that it is told about. conda minds all.
  std::vector<const Package*> those_pinning(const Package& package, std::string_view release) const {
    std::vector<const Package*> others;
    for (const Package* other : review_.installed.all()) {
      const std::string pin =
          other == &package || !other->is_wheel() ? "" : review_.installed.asked_of(*other, package);
      if (release.empty() ? has_upper_bound(pin) : !satisfies(release, pin)) others.push_back(other);
    }
    return others;
  }

  // Its build for the installed host, under the version that it has. Empty if there is no way to one.
  std::string replacement_of(const Package& plugin) const {
    const PackageTool tool(review_.system, plugin);
    const MakersIndex index =
        makers_index(name_of(plugin), release_numbers(host_.version, 2), flavour_of(review_, host_));
    Strings words{"--force-reinstall", "--no-deps"};
    if (index.is_for_one_release && has(plugin.version, '+')) {
      append(words, {"--only-binary", plugin.name, plugin.name});
      append(words, index.options);
      return tool.install(words);
    }
    const std::string origin = installed_from(review_.files, plugin);
    const auto tags = review_.files.read(join_path(directory_of(plugin.manifest), "WHEEL")).or_empty();
    const bool was_built_here =
        contains(tags.bytes, "-linux_") && !origin.ends_with(".whl") && !has(plugin.version, '+');
    if (!was_built_here || (is_absolute(origin) && !review_.files.exists(origin))) return "";
    append(words, {"--no-cache-dir", "--no-build-isolation"});
    append(words, origin.empty() ? Strings{"--no-binary", plugin.name, plugin.name + "==" + plugin.version}
                                 : Strings{origin});
    return tool.install(words);
  }

  // Adds what asks for its release for the installed host, and tells how likely that is to exist.
  Merit change_plugin(const Skew& skew, Strings& words, Strings& commands, Strings& others) const {
    const Package& plugin = *skew.plugin;
    const std::string name = name_of(plugin);
    const std::string host_release = release_numbers(host_.version);
    if (plugin.is_conda()) {
      words.push_back(skew.wanted.is_declared || framework_ ? plugin.name
                                                            : plugin.name + '>' + plugin.version);
      return framework_ || !skew.wanted.is_declared ? kSearches : kImpossible;
    }
    const bool is_of_flavour = skew.wanted.admits(host_.version);
    const std::string release(is_of_flavour ? public_version(plugin.version)
                                            : plugin_release_for(name, host_name_, host_release));
    const bool has_flavours =
        !makers_index(name, "", "cpu").options.empty() && !makers_index(name, "", "cpu").is_for_one_release;
    Merit merit = kSure;
    if (!release.empty() && (!is_of_flavour || has_flavours)) {
      add_wheel(words, name, "==" + release, is_of_flavour ? flavour_of(review_, host_) : flavour_);
    } else if (std::string command = framework_ ? replacement_of(plugin) : ""; !command.empty()) {
      commands.push_back(std::move(command));
      // A build from source takes a compiler, and source that suits the new host.
      return has(plugin.version, '+') ? kSure : kSearches;
    } else if (knows_plugin_releases(name, host_name_, host_release) || is_of_flavour ||
               (!framework_ && skew.wanted.is_declared && find_framework(name))) {
      return kImpossible;
    } else {
      const bool is_too_new = skew.wanted.releases.empty()
                                  ? !has_upper_bound(skew.wanted.specifier)
                                  : compare_versions(skew.wanted.releases[0], host_.version) > 0;
      append(words, {format("{}{}{}", name, is_too_new ? '<' : '>', public_version(plugin.version)),
                     "--only-binary", name});
      // A host that has dropped an old interface was followed by nearly all its users.
      merit = is_plain_upper_bound(skew.wanted) && !find_framework(name) ? kSure : kSearches;
    }
    for (const Package* other : those_pinning(plugin, release)) {
      if (!is_plugin(other)) add_once(others, other->name);
    }
    return merit;
  }

  Way keep_host() const {
    Way way{kSure};
    std::map<Package::Manager, std::pair<const Package*, Strings>> requests;
    Strings commands;
    Strings others;
    for (const Skew* skew : skews_) {
      if (!skew->plugin) return {};
      auto& [example, words] = requests[skew->plugin->manager];
      example = skew->plugin;
      way.merit = std::min(way.merit, change_plugin(*skew, words, commands, others));
    }
    for (const auto& [manager, request] : requests) {
      Strings words;
      if (request.second.empty()) continue;
      if (manager == host_.manager && host_.is_conda()) add_conda_host(words, "==" + host_.version);
      if (manager == host_.manager && host_.is_wheel()) words.push_back(host_.name + "==" + host_.version);
      append(words, request.second);
      if (request.first->is_wheel()) append(words, others);
      commands.insert(commands.begin(), PackageTool(review_.system, *request.first).install(words));
    }
    const bool is_known = way.merit == kSure && std::ranges::none_of(skews_, [](const Skew* skew) {
                            return is_plain_upper_bound(skew->wanted);
                          });
    if (!others.empty()) way.merit = std::min(way.merit, kMovesOthers);
    way.remedy = remedy::keep_host(host_, names_of_plugins(), is_known, others).run(join(commands, " && "));
    return way;
  }

  Facts names_of_plugins() const {
    Facts names;
    for (const Skew* skew : skews_)
      names.push_back(fact::quotation(skew->plugin ? skew->plugin->name : base_name(skew->finding->object)));
    return names;
  }

  // The newest that suits the most plugins, and then the fewest other packages' pins rule out.
  std::string best_release() const {
    std::string best;
    std::pair<ptrdiff_t, ptrdiff_t> most;
    for (const Skew* skew : skews_) {
      for (const std::string& release : skew->wanted.releases) {
        const auto suits = [&](const Skew* other) {
          return other->wanted.admits(release) ||
                 (other->plugin && !plugin_release_for(name_of(*other->plugin), host_name_, release).empty());
        };
        const std::pair merit(std::ranges::count_if(skews_, suits),
                              -std::ssize(those_pinning(host_, release)));
        if (best.empty() || merit > most || (merit == most && compare_versions(release, best) > 0)) {
          best = release;
          most = merit;
        }
      }
    }
    return best;
  }

  // They are linked to the host and work, and nothing would have an installer replace them.
  Strings bystanders(const std::string& release) const {
    Strings names;
    if (!framework_ || release_numbers(release, 2) == release_numbers(host_.version, 2)) return names;
    for (const Package* other : review_.installed.all()) {
      if (other == &host_ || !other->is_wheel() || is_plugin(other) ||
          has_upper_bound(review_.installed.asked_of(*other, host_)))
        continue;
      const auto is_tied = [&](const std::string& path) {
        const Binary* binary = review_.system.open(path).or_empty();
        const auto built = review_.needs_library_of(binary, host_) ? history_of(binary) : std::nullopt;
        return built && !has(built->releases, release);
      };
      if (std::ranges::any_of(review_.installed.libraries_of(*other), is_tied)) names.push_back(other->name);
    }
    return names;
  }

  Way move_host() const {
    const std::string release = best_release();
    Strings specifiers;
    std::string flavour = flavour_;
    for (const Skew* skew : skews_) {
      if (skew->wanted.releases.empty()) add_once(specifiers, skew->wanted.specifier);
      if (!skew->wanted.flavour.empty() && (flavour != "cpu" || skew->wanted.admits(host_.version)))
        flavour = skew->wanted.flavour;
    }
    const std::string specifier = release.empty() ? join(specifiers, ",") : "==" + release;
    Strings words;
    if (host_.is_conda()) {
      add_conda_host(words, specifier);
      return {kSure, remedy::move_host(host_.name, names_of_plugins(), {}, {})
                         .run(PackageTool(review_.system, host_).install(words))};
    }
    flavour = nearest_flavour(host_name_, release, flavour);
    add_wheel(words, name_of(host_), specifier, flavour);
    const std::string example = release.empty() ? newest_example(specifier) : release;
    Strings others;
    for (const Package* other : those_pinning(host_, example)) {
      const std::string_view own = plugin_release_for(name_of(*other), host_name_, release);
      add_wheel(words, name_of(*other), own.empty() ? "" : format("=={}", own), flavour);
      others.push_back(other->name);
    }
    const bool leaves_one_out = std::ranges::any_of(skews_, [&](const Skew* skew) {
      return !release.empty() && !skew->wanted.admits(release) &&
             !(skew->plugin && has(others, skew->plugin->name));
    });
    // The plugin's other pins may be unmet for the same reason.
    for (const Skew* skew : skews_) {
      if (!skew->plugin || !skew->plugin->is_wheel() || !skew->wanted.is_declared ||
          has(others, skew->plugin->name))
        continue;
      for (const std::string& requirement : unmet_requirements(review_, *skew->plugin)) {
        if (review_.installed.find(requirement.substr(0, requirement.find_first_of("<>=!~"))) != &host_)
          add_once(words, requirement);
      }
    }
    const Strings unhelped = release.empty() ? Strings() : bystanders(release);
    return {leaves_one_out || !unhelped.empty() ? kBreaksOthers
            : others.empty()                    ? kSure
                                                : kMovesOthers,
            remedy::move_host(host_.name, names_of_plugins(), others, unhelped)
                .run(PackageTool(review_.system, host_).install(words))};
  }

  // The plugin is conda's, and so was its host.
  std::optional<Remedy> restore_conda_host() const {
    const Package* own = nullptr;
    Strings words{"--force-reinstall"};
    for (const std::string_view name :
         tokens(framework_ ? framework_->names : std::string_view(host_.name))) {
      const Package* package = review_.installed.find_conda(name);
      if (package)
        words.push_back(format("{}={}={}", package->name, package->version, conda_build_of(*package)));
      if (!own) own = package;
    }
    const auto is_suited = [&](const Skew* skew) {
      return skew->plugin && skew->plugin->is_conda() && skew->wanted.admits(own->version);
    };
    if (!host_.is_wheel() || !own || !std::ranges::all_of(skews_, is_suited)) return std::nullopt;
    return remedy::restore_conda_host(*own).run(
        format("{} && {}", PackageTool(review_.system, host_).uninstall({host_.name}),
               PackageTool(review_.system, *own).install(words)));
  }

  const Review& review_;
  const Package& host_;
  const Framework* framework_;
  std::string host_name_;           // As the tables have it.
  std::string flavour_;             // Only one that the version shows: PyPI's own needs no index.
  std::vector<const Skew*> skews_;  // One for each plugin.
  Facts plugins_;
};

void rewrite(Finding& finding, const Skew& skew, const HostCure& cure, const Remedies& remedies) {
  const bool is_of_symbols = finding.cause == Cause::VersionSkew || finding.cause == Cause::CxxAbi;
  // What was said of another cause would mislead, and whoever installed a file does not build it.
  if (!is_of_symbols) finding.evidence.clear();
  std::erase_if(finding.remedies, [&](const Remedy& old) {
    return skew.plugin || !is_of_symbols || old.kind() != RemedyKind::Rebuild;
  });
  if (!skew.plugin && finding.object.ends_with(".py"))
    finding.add(remedy::generate_again(finding.object, skew.host->name));
  append(finding.remedies, remedies);
  const Facts evidence = cure.evidence();
  finding.evidence.insert(finding.evidence.begin(), evidence.begin(), evidence.end());
  if (finding.lacking != Lacking::Nothing) finding.confidence = Confidence::Proven;
  finding.cause = Cause::VersionSkew;
  finding.root = skew.host->manifest;
  finding.edits.clear();
}

}  // namespace

void cure_skews(Review& review) {
  std::map<std::pair<const Package*, bool>, std::vector<const Skew*>> by_host;
  for (const Skew& skew : review.skews) {
    // Whether a plugin's other files fail or not, it is one fault.
    const bool is_grave = std::ranges::any_of(review.skews, [&](const Skew& other) {
      return other.host == skew.host && other.plugin == skew.plugin && is_error(*other.finding);
    });
    by_host[{skew.host, is_grave}].push_back(&skew);
  }
  for (const auto& [key, skews] : by_host) {
    const HostCure cure(review, *key.first, skews);
    const Remedies remedies = cure.remedies();
    const Fact message = cure.message();
    for (const Skew* skew : skews) {
      rewrite(*skew->finding, *skew, cure, remedies);
      skew->finding->message = message;
      if (!key.second) skew->finding->root += " pin";
    }
  }
}

}  // namespace ldwhy
