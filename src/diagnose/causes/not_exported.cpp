#include "diagnose/causes/causes.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// A stripped library's hidden names survive in the archive beside it.
std::optional<Source> archive_beside(const Scene& scene, const Source& library) {
  const std::string path = format("{}/lib{}.a", directory_of(library.path), link_name(library.path));
  const Binary* archive = library.is_shared() && !library.is_own && scene.traces_archives()
                              ? scene.inventory.open(path)
                              : nullptr;
  return archive ? std::optional<Source>({path, archive}) : std::nullopt;
}

// A dependency that supplies nothing else, or the host itself, is surely where the symbol was meant to come
// from.
bool is_intended_provider(const Scene& scene, const Source& source, const Wants& wants) {
  const auto bears_its_name = [&](const Want& want) { return is_named_after(want.name(), source.path); };
  return !source.is_own &&
         (source.binary->is_program() || std::ranges::any_of(wants, bears_its_name) || !scene.uses(source));
}

Explanation find_hidden(const Scene& scene, const Wants& wants, bool in_intended_provider) {
  const NameSet names = names_of(wants);
  const Source* holder = nullptr;
  Wants hidden;
  for (const Source& source : scene.present) {
    // A static function of the same name, far away in the process, is a coincidence.
    if (!source.binary || source.standing != Standing::Direct || is_toolchain_runtime(source.path) ||
        is_intended_provider(scene, source, wants) != in_intended_provider)
      continue;
    const auto inside = internal_definitions(*source.binary, names);
    const auto twin = archive_beside(scene, source);
    Wants found = those_where(wants, [&](const Want& want) {
      return (inside.contains(want.name()) || (twin && exports(*twin->binary, want.name()))) &&
             !exports(*source.binary, want.name());
    });
    if (found.size() <= hidden.size()) continue;
    holder = &source;
    hidden = std::move(found);
  }
  if (!holder) return std::nullopt;

  const bool is_static = !holder->is_shared() || holder->path == scene.user.path;
  Finding finding = scene.finding(Cause::NotExported, fact::does_not_export(holder->path, mention(hidden)),
                                  hidden, *holder);
  finding.root = scene.root(holder->path);
  finding.add(fact::has_hidden(scene.describe(holder->path), mention(hidden), is_static));
  // Archives of one project use each other's hidden names, so they are embedded together or not at all.
  if (const auto twin = scene.user.is_shared() ? std::nullopt : archive_beside(scene, *holder))
    scene.replace(finding, *holder, {*twin});
  finding.add(is_static                      ? remedy::drop_static(holder->path)
              : holder->binary->is_program() ? remedy::export_from_program(holder->path)
                                             : remedy::export_from(holder->path));
  if (!holder->is_own && !holder->binary->is_program())
    finding.add(remedy::stop_using(holder->path, scene.user.path));
  return finding;
}

}  // namespace

Explanation not_exported(const Scene& scene, const Wants& wants) { return find_hidden(scene, wants, false); }

Explanation not_exported_by_intended_provider(const Scene& scene, const Wants& wants) {
  return find_hidden(scene, wants, true);
}

}  // namespace ldwhy
