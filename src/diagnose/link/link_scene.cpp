#include "diagnose/link/link_scene.hpp"

#include <ranges>

#include "diagnose/copy_choice.hpp"
#include "diagnose/link/placement.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/links.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "linker/find_inputs.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy::linking {

using Kind = InputFile::Kind;

namespace {

// A member of that name, which defines what the unit does.
bool has_member(const InputFiles& cache, const std::string& archive, const Unit& unit) {
  const auto& symbols = unit.object->symbols;
  const auto own = std::ranges::find_if(
      symbols, [](const LinkSymbol& symbol) { return symbol.is_defined() && !symbol.weak; });
  const auto file = cache.open(archive);
  if (own == symbols.end() || !file || (*file)->kind != Kind::Archive) return false;
  return unless_damaged([&] {
    const ArchiveSymbol* entry = (*file)->find_in_index(HashedName(own->name));
    return entry && (*file)->member_at(entry->member_offset).name == unit.member->name;
  });
}

// The .pc file of another copy still shows what the archive needs, but its flags would name that copy.
bool leads_to(const FileTree& files, const PcPackage& package, const std::string& archive) {
  const std::string folder(directory_of(archive));
  Strings named;
  for (const std::string& word : package.libs) {
    if (word.starts_with("-L")) named.push_back(word.substr(2));
  }
  if (named.empty()) return is_system_folder(folder);
  return std::ranges::any_of(named, [&](const std::string& one) { return files.is_same_file(one, folder); });
}

}  // namespace

const Input* holder_of(const OpenReference& reference) {
  const Unit* unit = reference.user;
  return unit && (unit->member || !unit->object) ? unit->input : nullptr;
}

LinkScene::LinkScene(const LinkInquiry& inquiry, const Input* holder, References references,
                     const NamedInput* missing)
    : Scene(inquiry, &inquiry.surroundings()),
      inquiry_(inquiry),
      holder_(holder),
      references_(std::move(references)),
      missing_(missing) {
  is_link = true;
  links_program = !inquiry.trace.line().is_shared();
  if (inquiry.trace.machine) machine = machine_name(*inquiry.trace.machine);
  const bool is_static = missing ? missing->mode.static_only : inquiry.is_fully_static();
  forms = is_static                           ? Forms::ArchivesOnly
          : inquiry.settings.prefers_archives ? Forms::ArchivesFirst
                                              : Forms::Either;
  user = {holder ? holder->path : inquiry.output_path(), holder ? &holder->file->binary() : nullptr,
          Standing::Direct};
  const std::string tree = root(inquiry.settings.build_tree);
  for (const Input& input : inquiry.trace.inputs) {
    const Binary* binary = &input.file->binary();
    if (input.is_indirect || input.file->script || !inputs_.emplace(binary, &input).second) continue;
    const bool is_own = input.named.origin && (binary == user.binary || input.file->object ||
                                               (!tree.empty() && is_within(root(input.path), tree)));
    present.push_back(
        {input.path, binary, input.named.origin ? Standing::Direct : Standing::Visible, Zone::Own, is_own});
  }
  if (!references_.empty()) add_dependencies();
}

// What the shared libraries on the line depend on, however far down.
void LinkScene::add_dependencies() {
  std::deque<Input> pending;
  std::ranges::copy_if(inquiry_.trace.inputs, std::back_inserter(pending), [](const Input& input) {
    return input.file->kind == Kind::Shared && input.named.origin && !input.is_indirect;
  });
  NameSet seen;
  for (; !pending.empty(); pending.pop_front()) {
    const Input& needer = pending.front();
    for (const std::string_view name : needer.file->binary().needs()) {
      if (seen.contains(name)) continue;
      const std::string path =
          find_dependency(inquiry_.cache, inquiry_.trace, needer, name, inquiry_.environment.loader_folders)
              .value_or(join_path(directory_of(needer.path), name));
      const Binary* binary = inventory.open(path);
      if (!nearby->could_use({&path, binary}) || !binary->is_dynamic()) continue;
      seen.insert(name);
      if (!inputs_.emplace(binary, inputs_.at(&needer.file->binary())).second) continue;
      present.push_back(
          {path, binary, Standing::Apart, is_system_folder(root(path)) ? Zone::Searched : Zone::Own});
      pending.push_back({path, *inquiry_.cache.open(path), {}});
    }
  }
}

Wants LinkScene::wants() const {
  Wants all;
  std::unordered_map<std::string_view, size_t> positions;
  for (const OpenReference& reference : references_) {
    const std::string_view name = without_version(reference.symbol);
    const std::string_view version =
        reference.symbol.substr(std::min(name.size() + 1, reference.symbol.size()));
    const auto [entry, is_new] = positions.emplace(reference.symbol, all.size());
    if (is_new) all.push_back({HashedName(name), version, {version}});
    all[entry->second].is_hidden |= reference.is_hidden;
  }
  return all;
}

References LinkScene::references_to(const Wants& wants) const {
  References rest = references_;
  return take_references(rest, [names = names_of(wants)](const OpenReference& reference) {
    return names.contains(without_version(reference.symbol));
  });
}

Finding LinkScene::finding(Cause cause, Fact message, const Wants& wants) const {
  Finding result = inquiry_.finding(cause, std::move(message), user.path);
  add_users(references_to(wants), result);
  return result;
}

File LinkScene::author_of(const Wants& wants) const {
  const References references = references_to(wants);
  const Unit* unit = references[0].user;
  const bool is_alone = std::ranges::count(references, unit, &OpenReference::user) == std::ssize(references);
  return unit && is_alone ? unit->input->path : user.path;
}

bool LinkScene::uses(const Source& source) const {
  return std::ranges::any_of(std::views::values(inquiry_.trace.symbols), [&](const SymbolState& symbol) {
    return symbol.strongly_by_object && symbol.definer &&
           &symbol.definer->input->file->binary() == source.binary;
  });
}

Sources LinkScene::copies_of(const Source& source) const {
  const Input& input = *inputs_.at(source.binary);
  if (!input.named.origin || !input.script.empty() || input.file->object || is_toolchain_runtime(input.path))
    return {};
  NearbyFiles copies = nearby->starting_with(format("lib{}.", link_name(input.path)));
  std::erase_if(copies, [&](const NearbyFile& copy) {
    const auto is_input = [&](const Source& other) {
      return other.binary == copy.binary && other.standing != Standing::Apart;
    };
    if (link_name(*copy.path) != link_name(input.path) || !nearby->could_use(copy) ||
        std::ranges::any_of(present, is_input))
      return true;
    // The archive beside a library is the same release, and only shows what that hides.
    return copy.binary->is_dynamic() ? forms == Forms::ArchivesOnly
                                     : source.is_shared() && files.are_neighbours(*copy.path, input.path);
  });
  return sources_of(copies);
}

std::vector<Embedded> LinkScene::archives_behind(const Wants& wants, const Strings& /*suspected*/) const {
  if (user.is_shared() || wants.empty()) return {};
  // rustc copies the members of a -sys crate's archive into the crate's own, and passes the archive's folder.
  const Unit* unit = references_to(wants)[0].user;
  if (user.path.ends_with(".rlib") && unit && unit->member) {
    for (const NearbyFile& file : nearby->starting_with("lib")) {
      if (file.path->ends_with(".a") && has_member(inquiry_.cache, *file.path, *unit))
        return {{*file.path, wants, fact::has_members_of(user.path, *file.path)}};
    }
  }
  return {{user.path, wants}};
}

Fact LinkScene::places_searched() const {
  return fact::is_in_no_folder(inquiry_.trace.search_folders.size());
}

void LinkScene::describe_standing(Finding& finding, const Provider& provider) const {
  if (provider.standing != Standing::Apart) return;
  const Input& through = *inputs_.at(provider.binary);
  finding.add(fact::is_behind_input(through.path, provider.path));
  if (through.named.mode.as_needed && !uses({through.path, &through.file->binary()}))
    finding.add(fact::would_be_dropped(through.path));
}

void LinkScene::add(Finding& finding, const Providers& providers, const Strings& /*archives*/) const {
  Wants wants;
  for (const Provider& provider : providers) append(wants, provider.wants);
  // An archive goes before the other libraries, which it may need.
  const Place place = std::ranges::all_of(providers, &Provider::is_shared)
                          ? place_at_end(inquiry_)
                          : place_after(inquiry_, references_to(wants));
  Strings words;
  for (const Provider& provider : providers) append(words, words_for(inquiry_, provider.path, place));
  finding.changes = {{place.position, 0, words}};
  if (providers[0].binary->kind() == Binary::Kind::Object) return;
  finding.add(remedy::put_after(shell_command(words),
                                holder_ ? Strings{inquiry_.spelling(*holder_)} : Strings(), ""));
  if (has(words, "-lstdc++")) finding.add(remedy::use_cxx_driver());
  if (holder_ && user.is_shared()) finding.add(remedy::relink_itself(user.path, words));
  if (const PcPackage* package =
          user.is_shared() ? nullptr : nearby->pkg_config().describing(root(user.path));
      package && leads_to(files, *package, root(user.path)))
    finding.add(remedy::use_flags().run("ldwhy flags " + quoted(package->path)));
}

void LinkScene::replace(Finding& finding, const Source& source, const Sources& better) const {
  const Input& input = *inputs_.at(source.binary);
  if (finding.cause == Cause::WrongCopy) {
    finding.add(fact::is_taken_for(describe(input.path), input.named.spelling()));
    finding.add(fact::has_what_is_missing(describe(better[0].path), {}, false));
  }
  offer_instead(inquiry_, finding, input.named, better[0].path);
}

void LinkScene::reach(Finding& finding, const MissingLibrary& /*missing*/, const std::string& copy) const {
  const std::string folder = inquiry_.trace.command.spell(files, std::string(directory_of(copy)));
  const size_t end = inquiry_.trace.command.words.size();
  if (finding.cause != Cause::SearchPath) {
    if (!inquiry_.is_fully_static()) offer_instead(inquiry_, finding, *missing_, copy);
    return;
  }
  const auto own_words = missing_ ? words_of(inquiry_, *missing_) : std::nullopt;
  finding.changes = {{own_words ? own_words->position : end, 0,
                      missing_ ? Strings{"-L" + folder} : inquiry_.trace.call.pass({"-rpath-link", folder})}};
  finding.add(remedy::add_words(finding.changes[0].words));
  if (!missing_) finding.add(remedy::give_run_path(user.path));
}

}  // namespace ldwhy::linking
