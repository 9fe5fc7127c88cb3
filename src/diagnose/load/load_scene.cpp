#include "diagnose/load/load_inquiry.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"
#include "inventory/archives.hpp"
#include "knowledge/library_names.hpp"

namespace ldwhy {

LoadScene::LoadScene(const LoadInquiry& asked, const LoadedObject& failing, bool looks_around)
    : Scene(asked, looks_around ? &asked.surroundings() : nullptr),
      inquiry(asked),
      process(asked.process),
      object(failing) {
  if (process.loader) {
    machine = process.loader->machine();
    loader = process.loader_name();
  }
  is_under_musl = process.is_musl();
  user = source_of(object);
  user.is_own = true;
  if (!looks_around) return;
  ObjectSet placed;
  placed.insert(object);
  for (const LoadedObject* other : visible_to(object)) {
    if (other->stage > object.stage) continue;
    const bool is_direct = depends_directly(object, *other) || other == &process.program();
    present.push_back(source_of(*other, is_direct ? Standing::Direct : Standing::Visible));
    placed.insert(*other);
  }
  present.push_back(user);
  for (const LoadedObject* other : process.load_order) {
    if (!other->path.empty() && placed.insert(*other)) present.push_back(source_of(*other, Standing::Apart));
  }
}

Finding LoadScene::finding(Cause cause, Fact message, const Wants& wants) const {
  Finding result = inquiry.finding(cause, object, std::move(message));
  result.symbols = Scene::finding(cause, {}, wants).symbols;
  return result;
}

std::optional<Definition> LoadScene::definition(const Binary& binary, const Want& want) const {
  return binary.is_dynamic() ? process.would_bind(binary, *want.fault) : Scene::definition(binary, want);
}

bool LoadScene::uses(const Source& source) const { return process.supplies(*source.object, object); }

bool LoadScene::finds(const Source& source) const {
  return source.is_shared() && process.file_found(object, std::string(source.name())) == root(source.path);
}

std::vector<Embedded> LoadScene::archives_behind(const Wants& wants, const Strings& suspected) const {
  if (!traces_archives() || wants.empty()) return {};
  NearbyFiles nearby_archives = nearby->listed(&FolderIndex::archives, Zone::Elsewhere);
  // Had the provider's own archive been linked in, it would have supplied the symbols.
  std::erase_if(nearby_archives,
                [&](const NearbyFile& file) { return has(suspected, link_name(*file.path)); });
  std::ranges::stable_sort(nearby_archives, {}, &NearbyFile::zone);
  std::ranges::stable_partition(nearby_archives, [&](const NearbyFile& file) {
    return file.zone == Zone::Own ||
           (!suspected.empty() && std::ranges::any_of(nearby->pkg_config().declared_by(*file.path),
                                                      [&](const DeclaredLibrary& library) {
                                                        return has(suspected, library.name);
                                                      }));
  });
  Strings paths;
  for (const NearbyFile& file : nearby_archives) paths.push_back(*file.path);

  std::vector<Embedded> archives;
  const std::vector<EmbeddedMember> members = trace_references(files, paths, *object.binary, names_of(wants));
  for (const EmbeddedMember& clearest : members) {
    if (has(archives, clearest.archive, &Embedded::archive)) continue;
    Strings names;
    NameSet used;
    for (const EmbeddedMember& member : members) {
      if (member.archive != clearest.archive) continue;
      add_once(names, member.member);
      used.insert(member.symbols.begin(), member.symbols.end());
    }
    const EmbeddingSigns& signs = clearest.signs;
    Facts found;
    for (const auto& [kind, count] :
         {std::pair(0U, signs.code_bytes), std::pair(1U, signs.names), std::pair(2U, signs.literals)}) {
      if (count > 0) found.push_back(fact::sign_of_embedding(kind, count));
    }
    archives.push_back(
        {clearest.archive, those_where(wants, [&](const Want& want) { return used.contains(want.name()); }),
         fact::used_by_members(used.size(), used.size() < wants.size(), names, describe(clearest.archive),
                               signs.is_proof(), object.path, found)});
  }
  return archives;
}

Fact LoadScene::places_searched() const {
  Facts places;
  for (const SearchStep& step : process.plan_search(object)) {
    if (step.rule == Rule::Cache || !process.folders_of(step).empty())
      places.push_back(describe_rule(step.rule, step.owner));
  }
  return fact::is_not_found_through(places);
}

void LoadScene::describe_standing(Finding& finding, const Provider& provider) const {
  if (!provider.object) return;
  const LoadedObject& opener = first_in_chain(*provider.object);
  const bool is_late = provider.object->stage > object.stage;
  finding.add(fact::is_out_of_sight(provider.path, &opener == provider.object ? "" : opener.path, is_late,
                                    object.path));
  if (!is_late && depends_directly(opener, *provider.object) && name_of(opener).starts_with("lib") &&
      !process.supplies(opener, object))
    finding.add(fact::would_be_dropped(opener.path));
}

}  // namespace ldwhy
