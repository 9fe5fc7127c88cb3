#include <map>

#include "diagnose/causes/causes.hpp"
#include "diagnose/near_names.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/stock_words.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

Explanation other_declarations(const Scene& scene, const Wants& wants) {
  const Wants of_cxx = those_where(wants, [](const Want& want) { return is_cxx(want.name()); });
  Sources neighbours = of_cxx.empty() ? Sources() : neighbours_of(scene);
  std::erase_if(neighbours, [](const Source& source) { return source.is_own; });
  const auto offers =
      best_offers(scene, neighbours, of_cxx, [&](const Source& source, const Want&, const WantedName& name) {
        // The farther the library, the less a function may have moved.
        const bool is_close = source.standing == Standing::Direct && !is_toolchain_runtime(source.path);
        const Difference most = is_close                              ? Difference::Project
                                : source.standing == Standing::Nearby ? Difference::Signature
                                                                      : Difference::Namespace;
        return nearest_name(scene, source, name, most, Difference::Signature);
      });
  if (!offers) return std::nullopt;
  Finding finding = version_skew(scene, offers->from, offers->wants);
  finding.add(fact::declares_differently(scene.describe(offers->from.path), mention(offers->wants)));
  offers->show(finding, readable);
  return finding;
}

// The library that the reference names, or that has the name under a version that will not do.
const Source* home_of(const Scene& scene, const Want& want) {
  const bool names_library = !want.stated.library.empty() && (!want.version.empty() || scene.is_from_log);
  const auto found = std::ranges::find_if(scene.present, [&](const Source& source) {
    if (names_library)
      return source.object ? source.object->answers_to(want.stated.library)
                           : source.path == want.stated.library;
    return source.binary && source.standing >= Standing::Visible && !source.is_own &&
           exports(*source.binary, want.name());
  });
  return found == scene.present.end() ? nullptr : &*found;
}

Explanation other_versions(const Scene& scene, const Wants& wants) {
  for (const Want& first : wants) {
    const Source* home = home_of(scene, first);
    if (!home) continue;
    const Wants of_home = those_where(wants, [&](const Want& want) { return home_of(scene, want) == home; });
    const auto offered = home->binary ? home->binary->find_export(first.symbol) : std::nullopt;
    const File library = scene.describe(home->path);
    Finding finding = version_skew(scene, *home, of_home);
    if (scene.is_from_log && offered) {
      // This machine's runtime has the name, so the cure is a release as new as that name.
      if (!runtime_with(offered->version).empty())
        finding = *runtime_without_versions(
            scene, {{std::string(home->name()), nullptr, Standing::Direct}, {offered->version}, of_home});
      finding.add(fact::defines(library, mention(of_home), true, true));
      finding.add(remedy::link_if_independent(scene.user.path, library, link_name(home->path)));
    } else if (!offered || offered->version.empty()) {
      finding.add(fact::no_longer_offers(library, mention(of_home)));
    } else if (!first.version.empty()) {
      finding.add(fact::has_under_version(library, first.name(), offered->version, first.version));
    } else {
      finding.cause = Cause::VersionSkew;
      finding.message = fact::uses_retired(scene.user.path, mention(of_home), library);
      finding.add(fact::keeps_for_version(library, first.name(), offered->version));
    }
    return finding;
  }
  return std::nullopt;
}

// A prefix proves nothing unless its owner is one that the user is tied to.
bool is_telling(const Scene& scene, const Ownership& found) {
  if (!found.owner || found.owner->is_own || has_only_stock_words(found.scope)) return false;
  return scene.uses(*found.owner) || is_part_of_c_library(found.owner->path) ||
         (found.owner->standing == Standing::Direct && !found.owner->binary->is_program());
}

// A host that has most of what its plugin uses, or a dependency that has nothing of it, was meant to have
// these.
const Source* meant_provider(const Scene& scene, const Wants& lacking, Fact& evidence) {
  constexpr size_t kFewestOfAnInterface = 3;
  // Several names with one prefix, which nothing here has, are those of a library or a plugin that is absent.
  const std::string_view family = name_family(lacking[0].name());
  const bool are_of_one_api =
      lacking.size() > 1 && !family.empty() &&
      std::ranges::all_of(lacking, [&](const Want& want) { return name_family(want.name()) == family; });
  for (const Source& source : scene.present) {
    if (!source.binary || source.is_own || source.standing != Standing::Direct ||
        is_toolchain_runtime(source.path))
      continue;
    if (!source.binary->is_program()) {
      evidence = fact::is_linked_to_idle(scene.user.path, scene.describe(source.path));
      // A reference into a library with versions would bear one.
      if (source.is_shared() && !scene.is_link && !scene.uses(source) && source.binary->versions().empty())
        return &source;
    } else if (scene.user.binary && !exports(*source.binary, "Py_IsInitialized")) {
      NameSet supplied;
      scene.user.binary->for_each_import([&](const Import& used) {
        if (used.version.empty() && exports(*source.binary, used.name)) supplied.insert(used.name);
      });
      evidence = fact::supplies_the_rest(scene.describe(source.path), supplied.size());
      if (supplied.size() >= std::max(kFewestOfAnInterface, 2 * lacking.size()) &&
          (!are_of_one_api ||
           scene.inventory.exports_of(*source.binary).count_within(std::array{family}) > 0))
        return &source;
    }
  }
  return nullptr;
}

}  // namespace

Finding version_skew(const Scene& scene, const Source& source, const Wants& wants) {
  const File user = scene.describe(scene.user.path);
  const File library = scene.describe(source.path);
  const std::string name(base_name(source.path));
  const bool is_runtime = is_toolchain_runtime(name);
  Finding finding = scene.finding(is_runtime ? Cause::RuntimeTooOld : Cause::VersionSkew,
                                  fact::built_against_other(user, library, is_runtime), wants, source);
  // The libraries of one package change together.
  finding.root = library.owner && !is_runtime ? library.owner->manifest : scene.root(source.path);
  const std::string_view soname = source.name();
  if (contains(name, ".so.") && contains(soname, ".so.") && link_name(soname) == link_name(name) &&
      !(name + '.').starts_with(std::string(soname) + '.')) {
    finding.add(fact::is_really(library, soname));
    finding.add(remedy::remove_impostor(library));
  }
  if (library.owner && library.owner == user.owner) finding.add(replacement_of(scene, source.path));
  finding.add(user.owner && user.owner != library.owner ? remedy::install_build_for(user.owner, library)
                                                        : remedy::rebuild_against(user, library));
  if (!is_part_of_c_library(name)) finding.add(remedy::pin_release(library, user));
  return finding;
}

Explanation version_skew_shown(const Scene& scene, const Wants& wants) {
  const auto is_defined_here = [&](const Source& source) {
    return source.binary && exports(*source.binary, wants[0].name());
  };
  const bool is_presumed = scene.is_from_log && std::ranges::any_of(scene.present, is_defined_here);
  Explanation finding = is_presumed ? std::nullopt : other_declarations(scene, wants);
  return finding ? finding : other_versions(scene, wants);
}

Explanation version_skew_inferred(const Scene& scene, const Wants& wants) {
  const ScopeOwners owners(scene);
  std::map<std::pair<const Source*, std::string>, bool> telling;
  Ownership first;
  Wants owned;
  Wants stray;
  for (const Want& want : wants) {
    const Ownership found = owners.of(want.name());
    const auto [known, is_new] = telling.try_emplace({found.owner, found.scope});
    if (is_new) known->second = is_telling(scene, found);
    const bool tells = known->second;
    if (tells && !first.owner) first = found;
    if (tells && found.owner == first.owner) owned.push_back(want);
    if (!tells && !(found.owner && found.owner->is_own)) stray.push_back(want);
  }
  Fact evidence;
  const Source* library = first.owner || stray.empty() ? first.owner : meant_provider(scene, stray, evidence);
  if (!library) return std::nullopt;
  Finding finding = version_skew(scene, *library, first.owner ? owned : stray);
  finding.confidence = Confidence::Likely;
  finding.add(first.owner
                  ? fact::owns_scope(scene.describe(library->path), first.count, first.scope, mention(owned))
                  : evidence);
  if (scene.is_link) finding.add(remedy::define_if_own(library->path));
  return finding;
}

Explanation version_skew_by_name(const Scene& scene, const Wants& wants) {
  const std::string_view name = wants[0].name();
  if (!scene.is_from_log || scene.is_link || (name_path(name).scope_depth() == 0 && !is_cut_short(name)))
    return std::nullopt;
  const Fact holder = fact::holder_of(name_family(name));
  Finding finding =
      scene.finding(Cause::VersionSkew, fact::built_against_other_holder(scene.user.path, holder), wants);
  finding.root.append(" ").append(name_family(name));
  finding.add(fact::may_be_hidden());
  finding.add(remedy::install_matching_build(scene.user.path, holder));
  if (string_abi_of(name) == StringAbi::New)
    finding.add(remedy::rebuild_for_string_abi(scene.user.path, false, false));
  return finding;
}

Finding version_skew_of_versions(const Scene& scene, const MissingVersions& missing) {
  Finding finding = version_skew(scene, missing.library, missing.wants);
  finding.cause = Cause::VersionSkew;
  const std::string_view wanted = missing.versions.back();
  const auto offered = missing.library.binary ? missing.library.binary->versions() : missing.versions;
  finding.add(fact::needs_version(scene.user.path, wanted, scene.describe(missing.library.path),
                                  !offered.empty(),
                                  missing.library.binary ? newest_in_series(offered, wanted) : ""));
  if (scene.is_from_log) finding.add(remedy::hide_other_copy(missing.library.path));
  return finding;
}

}  // namespace ldwhy
