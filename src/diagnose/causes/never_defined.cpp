#include <map>
#include <set>

#include "diagnose/causes/causes.hpp"
#include "diagnose/near_names.hpp"
#include "diagnose/providers.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// More than this, from a file that owns none of them, is some other library's interface.
constexpr size_t kMostStrayNames = 3;

// A file gets a few of a library's functions from its headers, or specialises its templates.
constexpr size_t kMostLackingForEachDefined = 8;

// The usual reasons why names of these kinds are declared and never defined.
void add_remedies(const Scene& scene, const Wants& wants, Finding& finding) {
  const auto any = [&](bool (*test)(std::string_view)) {
    return std::ranges::any_of(wants, test, &Want::name);
  };
  if (any(is_class_table)) finding.add(remedy::define_key_function());
  finding.add(remedy::add_source_file(scene.user.path));
  if (!any(is_cxx)) {
    finding.add(remedy::make_static_inline());
  } else if (any([](std::string_view name) { return contains(demangle_name_only(name), "<"); })) {
    finding.add(remedy::instantiate_template());
  } else if (any([](std::string_view name) {
               return !is_class_table(name) && !contains(demangle(name), "(");
             })) {
    finding.add(remedy::define_static_member());
  }
}

// Of the classes, namespaces and prefixes in which the file lacks names, those that are another library's.
std::set<std::string> foreign_scopes(const Scene& scene, const ScopeOwners& owners, const Wants& wants) {
  std::map<std::string, size_t> lacking;
  std::set<std::string> foreign;
  for (const Want& want : scene.is_from_log ? Wants() : wants) {
    const Ownership found = owners.of(want.name());
    if (!found.owner || !found.owner->is_own) continue;
    // A prefix of one letter is shared by chance.
    const size_t most = found.scope.size() == 1 && !is_cxx(want.name())
                            ? kMostStrayNames
                            : kMostLackingForEachDefined * found.count;
    if (++lacking[found.scope] > most) foreign.insert(found.scope);
  }
  return foreign;
}

Explanation missing_main(const Scene& scene, const Wants& wants) {
  const Wants main = those_where(wants, [](const Want& want) { return want.name() == "main"; });
  if (!scene.is_link || main.empty()) return std::nullopt;
  Finding finding = scene.finding(Cause::NeverDefined, fact::lacks_main(), main);
  finding.root += " main";
  finding.remedies = {remedy::add_main(), remedy::link_as_library()};
  return finding;
}

// So many are one mistake, such as a folder that the build has lost, and get one cure.
constexpr size_t kMostObjectsToldApart = 8;

Finding all_left_out(const Scene& scene, const Providers& objects) {
  const Wants wants = wants_of(objects);
  Finding finding =
      scene.finding(Cause::NeverDefined, fact::objects_left_out(objects.size(), mention(wants)), wants);
  finding.root += " objects";
  for (const Provider& object : objects) {
    finding.providers.push_back(object.path);
    if (finding.evidence.size() < kMostObjectsToldApart)
      finding.add(fact::object_left_out(scene.shown(object.path), mention(object.wants)));
  }
  finding.add(remedy::add_objects(scene.user.path));
  if (scene.is_link) scene.add(finding, objects, {});
  return finding;
}

}  // namespace

Findings objects_left_out(const Scene& scene, const Wants& wants) {
  if (!scene.traces_archives() || find_objects(scene, wants).empty()) return {};
  // An object file is often a part of the library that is meant.
  Providers libraries = find_providers(scene, wants);
  std::erase_if(libraries, [](const Provider& library) {
    return library.zone != Zone::Own && !library.is_declared && !is_toolchain_runtime(library.path);
  });
  const NameSet of_libraries = names_of(wants_of(libraries));
  const Providers objects = find_objects(
      scene, those_where(wants, [&](const Want& want) { return !of_libraries.contains(want.name()); }));
  if (objects.size() > kMostObjectsToldApart) return {all_left_out(scene, objects)};
  Findings findings;
  for (const Provider& object : objects) {
    Finding& finding = findings.emplace_back(
        scene.finding(Cause::NeverDefined,
                      fact::object_left_out(scene.shown(object.path), mention(object.wants)), object.wants));
    finding.root += ' ' + object.path;
    finding.add(remedy::add_object(scene.shown(object.path), scene.user.path));
    if (scene.is_link) scene.add(finding, {object}, {});
  }
  return findings;
}

Explanation never_defined(const Scene& scene, const Wants& wants) {
  if (Explanation finding = missing_main(scene, wants)) return finding;
  Sources own = scene.present;
  std::erase_if(own, [](const Source& source) { return !source.is_own || !source.binary; });
  const bool stands_alone =
      !scene.is_from_log && std::ranges::none_of(scene.present, [](const Source& source) {
        return source.standing == Standing::Direct && !source.is_own && !source.binary->is_program() &&
               !is_toolchain_runtime(source.path);
      });
  const auto signatures =
      best_offers(scene, own, wants, [&](const Source& source, const Want&, const WantedName& name) {
        return nearest_name(scene, source, name, Difference::Signature, Difference::Signature);
      });
  // A class that lacks its vtable lacks its other members too, however many.
  NameSet classes;
  for (const Want& want : wants) {
    if (const NamePath path = name_path(want.name()); is_class_table(want.name()) && path.parts.size() == 1)
      classes.insert(path.leaf());
  }
  const auto is_stray = [&](const Want& want) { return !classes.contains(name_family(want.name())); };
  const size_t strays = those_where(wants, is_stray).size();
  const ScopeOwners owners(scene);
  const std::set<std::string> foreign = foreign_scopes(scene, owners, wants);
  const NameSet redeclared = signatures ? names_of(signatures->wants) : NameSet();
  std::string scope;
  const Wants of_own = those_where(wants, [&](const Want& want) {
    const NamePath path = name_path(want.name());
    if (scene.is_from_log)
      return readable(want.name()).starts_with("vtable for ") && (scene.is_link || path.parts.size() == 1);
    if (!want.version.empty()) return false;
    if (redeclared.contains(want.name())) return true;
    if (const Ownership found = owners.of(want.name()); found.owner && found.owner->is_own) {
      if (foreign.contains(found.scope)) return false;
      scope = found.scope;
      return true;
    }
    // Inline members show that the class is compiled into this file.
    const bool has_namesake = !path.parts.empty() && std::ranges::any_of(own, [&](const Source& source) {
      return scene.inventory.exports_of(*source.binary, scene.depth == Depth::Full).has_leaf(path.leaf());
    });
    if (has_namesake && (stands_alone || path.parts.size() == 1)) return true;
    return stands_alone && strays <= kMostStrayNames && !want.name().starts_with("__");
  });
  // Among many names of a library that is absent, a few look like the file's own by chance.
  const bool is_by_chance =
      scope.empty() && !signatures && wants.size() > kMostLackingForEachDefined * of_own.size();
  if (of_own.empty() || (is_by_chance && !scene.is_from_log)) return std::nullopt;

  Finding finding =
      scene.finding(Cause::NeverDefined, fact::never_defines(scene.user.path, mention(of_own)), of_own);
  finding.confidence = Confidence::Likely;
  finding.add(fact::nothing_defines(mention(of_own)));
  if (!scope.empty() || stands_alone) finding.add(fact::is_own_name(scene.user.path, scope));
  if (signatures) signatures->show(finding, readable);
  if (signatures) finding.add(remedy::match_declaration());
  add_remedies(scene, of_own, finding);
  // Libraries share a prefix more often than a namespace.
  if (scope.empty() || !is_cxx(of_own[0].name())) finding.add(remedy::name_other_owner());
  return finding;
}

}  // namespace ldwhy
