#include <set>

#include "diagnose/causes/causes.hpp"
#include "diagnose/copy_choice.hpp"
#include "diagnose/providers.hpp"
#include "findings/facts/symbols.hpp"
#include "inventory/cmake_exports.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/runtimes.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

std::string short_name(const Provider& provider) {
  const std::string_view name = provider.name();
  const bool is_plain = name.starts_with("lib") && (contains(name, ".so.") || provider.zone != Zone::Own);
  return is_plain ? "lib" + name_in_links(provider) : std::string(name);
}

// Follows the archive's .pc file or CMake export to the line that names the library.
void describe_declaration(const Scene& scene, const std::string& archive, std::string_view library,
                          Finding& finding) {
  PkgConfig& pkg_config = scene.nearby->pkg_config();
  const std::vector<DeclaredLibrary> declared = pkg_config.declared_by(scene.root(archive));
  std::vector<Declaration> route;
  if (const auto found = std::ranges::find(declared, library, &DeclaredLibrary::name);
      found != declared.end()) {
    route = found->route;
  } else {
    Strings paths;
    for (const NearbyFile& file : scene.nearby->listed(&FolderIndex::cmake_files, Zone::Own))
      paths.push_back(*file.path);
    if (const auto exported = find_in_cmake_exports(scene.files, paths, archive, library))
      route = {*exported};
  }
  Facts steps;
  for (const auto& [file, line, field, item] : route) {
    steps.push_back(fact::lists_under(file, static_cast<Number>(line), item, field));
    add_once(finding.locations, Location{scene.files.shown(file), line});
  }
  const PcPackage* package = pkg_config.describing(scene.root(archive));
  if (!route.empty() || package)
    finding.add(route.empty() ? fact::omits_library(scene.shown(package->path), library)
                              : fact::must_be_added(steps));
}

// Of the files that bear the provider's name and define what it does.
Sources likeliest_copies_of(const Scene& scene, const Provider& provider) {
  if (scene.is_link || !provider.is_shared() || provider.standing == Standing::Apart || scene.finds(provider))
    return {provider};
  Sources copies = sources_of(scene.nearby->defining(symbols_of(provider.wants)));
  std::erase_if(copies, [&](const Source& copy) {
    return copy.name() != provider.name() ||
           scene.defined_by(*copy.binary, provider.wants).size() < provider.wants.size() ||
           is_link_time_stub(scene.root(copy.path));
  });
  return copies.size() < 2 ? Sources{provider} : likeliest_copies(scene, provider.name(), copies);
}

Finding report(const Scene& scene, Providers providers) {
  // The other libraries may need the runtimes too.
  std::ranges::stable_sort(providers, {}, [](const Provider& provider) {
    return std::pair(is_part_of_c_library(provider.path), is_toolchain_runtime(provider.path));
  });
  const Wants wants = wants_of(providers);
  Strings names;
  Strings link_names;
  for (const Provider& provider : providers) {
    names.push_back(short_name(provider));
    link_names.push_back(name_in_links(provider));
  }
  Finding finding =
      scene.finding(Cause::Underlinked, fact::not_linked_to(scene.user.path, names, scene.is_link), wants);
  if (scene.is_link || scene.is_from_log) finding.root += ' ' + join(names, " ");
  if (providers[0].zone == Zone::Elsewhere) finding.confidence = Confidence::Likely;
  std::vector<Sources> copies;
  for (Provider& provider : providers) {
    static_cast<Source&>(provider) = copies.emplace_back(likeliest_copies_of(scene, provider))[0];
    finding.providers.push_back(provider.path);
    finding.add(fact::defines(scene.describe(provider.path), mention(provider.wants), providers.size() == 1,
                              scene.is_from_log));
    scene.describe_standing(finding, provider);
  }
  Strings archives;
  for (const Embedded& embedded : scene.archives_behind(wants, link_names)) {
    archives.push_back(embedded.archive);
    finding.add(embedded.evidence);
    for (size_t i = 0; i < providers.size(); ++i) {
      if (!scene.defined_by(*providers[i].binary, embedded.wants).empty())
        describe_declaration(scene, embedded.archive, link_names[i], finding);
    }
  }
  if (const Provider& first = providers[0]; first.doubt) {
    finding.confidence = Confidence::Likely;
    finding.root += ' ' + first.path;
    finding.message = fact::may_be_of(scene.user.path, mention(wants), names[0]);
    finding.add(fact::may_be_coincidence(finding.objection = first.doubt));
    if (scene.is_link) scene.add(finding, providers, archives);
    finding.add(remedy::find_declaration(mention(wants)));
    if (!scene.is_link)
      finding.add(remedy::link_if_header_of(names[0], scene.user.path, link_flag(scene, first)));
    return finding;
  }
  for (size_t i = 0; i < providers.size(); ++i) {
    if (copies[i].size() > 1) leave_choice_open(scene, finding, providers[i].name(), copies[i]);
  }
  if (!finding.objection) scene.add(finding, providers, archives);
  if (!scene.traces_archives())
    finding.add(remedy::find_archive().run("ldwhy check " + scene.quoted(scene.user.path)));
  return finding;
}

}  // namespace

Explanation underlinked(const Scene& scene, const Wants& wants) {
  Providers providers = find_providers(scene, wants);
  std::erase_if(providers, [](const Provider& provider) { return static_cast<bool>(provider.doubt); });
  return providers.empty() ? Explanation() : report(scene, std::move(providers));
}

// Each doubtful library gets a finding of its own.
Findings underlinked_by_chance(const Scene& scene, const Wants& wants) {
  Findings findings;
  for (const Provider& provider : find_providers(scene, wants)) findings.push_back(report(scene, {provider}));
  return findings;
}

Explanation underlinked_to_absent_library(const Scene& scene, const Wants& wants) {
  for (const Embedded& embedded : scene.archives_behind(
           those_where(wants, [](const Want& want) { return want.stated.name.empty(); }), {})) {
    Strings absent;
    for (const DeclaredLibrary& library : absent_libraries_of(scene, scene.root(embedded.archive)))
      add_once(absent, "lib" + library.name);
    const auto hinted = std::ranges::find_if(
        absent, [&](const std::string& name) { return is_named_after(embedded.wants[0].name(), name); });
    if (hinted != absent.end()) absent = {*hinted};
    if (absent.empty()) continue;

    Finding finding = scene.finding(Cause::Underlinked, fact::not_linked_to_absent(scene.user.path, absent),
                                    embedded.wants);
    finding.confidence = Confidence::Likely;
    finding.add(embedded.evidence);
    Strings flags;
    for (const std::string& library : absent) {
      describe_declaration(scene, embedded.archive, link_name(library), finding);
      flags.push_back(format("-l{}", link_name(library)));
    }
    finding.add(remedy::install_and_link(absent, flags, embedded.archive));
    return finding;
  }
  return std::nullopt;
}

Explanation compiler_runtime_left_off(const Scene& scene, const Wants& wants) {
  std::set<const CompilerRuntime*> tried{nullptr};
  for (const Want& first : wants) {
    const CompilerRuntime* runtime = compiler_runtime_of(first.name());
    if (!tried.insert(runtime).second) continue;
    // Where the runtime is present, it is too old.
    bool is_present = false;
    for (const Source& source : scene.present) {
      if (!source.binary || source.is_own || source.standing < Standing::Visible) continue;
      source.binary->for_each_export([&](const Definition& symbol) {
        is_present = is_present || (symbol.name.substr(0, 4) == first.name().substr(0, 4) &&
                                    compiler_runtime_of(symbol.name) == runtime);
      });
    }
    if (is_present) continue;
    Finding finding = scene.finding(
        Cause::Underlinked, fact::not_linked_to(scene.user.path, {std::string(runtime->name)}, scene.is_link),
        those_where(wants, [&](const Want& want) { return compiler_runtime_of(want.name()) == runtime; }));
    finding.confidence = Confidence::Likely;
    finding.root.append(" ").append(runtime->name);
    finding.add(fact::compiler_adds(first.name()));
    finding.add(remedy::link_runtime(runtime->option, runtime->is_left_to_program && !scene.links_program));
    return finding;
  }
  return std::nullopt;
}

}  // namespace ldwhy
